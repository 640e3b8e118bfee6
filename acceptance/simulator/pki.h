#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

namespace steady::sim {

// Throwaway keys and certificates, made when first needed.
using Key = std::shared_ptr<EVP_PKEY>;

struct Identity {
  // `subject` is the certificate's common name. It is self-signed and valid for loopback.
  static Identity Make(Key key, const std::string& subject);

  std::string CertificatePem() const;
  std::string CertificateDer() const;
  std::string Pfx(const std::string& password) const;

  Key key;
  std::shared_ptr<X509> certificate;
};

// Short, so that a thousand seeded runs can sign their requests.
Key NewRsaKey();
Key NewEcKey();
Key PublicKeyFromDer(const std::string& der);
std::string PublicDer(const Key& key);
// Encrypted unless `password` is empty.
std::string PrivatePem(const Key& key, const std::string& password = "");

// Over SHA-256. An EC signature is the r and s of ES256.
bool Verify(const Key& key, const std::string& data, const std::string& signature);
// `algorithm` is "MD5", "SHA1" or "SHA256".
std::string Hash(const char* algorithm, const std::string& data);
std::string Fingerprint(const char* algorithm, const std::string& data);

}  // namespace steady::sim
