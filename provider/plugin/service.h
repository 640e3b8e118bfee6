#pragma once

#include <grpcpp/server_context.h>

#include <exception>

#include "proto/tfplugin6.grpc.pb.h"
#include "provider/framework/provider.h"
#include "provider/plugin/conversion.h"

namespace steady {

// Serves a Provider as tfplugin6. Defined here so that one source file, server.cc, pays for gRPC's
// headers.
class ProviderService final : public tfplugin6::Provider::Service {
 public:
  explicit ProviderService(Provider& provider) : provider_(provider) {}

  grpc::Status GetProviderSchema(grpc::ServerContext*, const tfplugin6::Nothing*,
                                 tfplugin6::SchemasReply* reply) override {
    return Answer(*reply, [&](Diagnostics&) {
      ToProto(provider_.settings_schema(), *reply->mutable_provider()->mutable_block());
      for (const auto& resource : provider_.resources()) {
        tfplugin6::SchemaSpec& spec = (*reply->mutable_resources())[resource->schema().root.name];
        spec.set_version(resource->schema().version);
        ToProto(resource->schema().root, *spec.mutable_block());
      }
      reply->mutable_abilities()->set_schema_call_is_optional(true);
      reply->mutable_abilities()->set_moves_state(true);
    });
  }

  grpc::Status ValidateProviderConfig(grpc::ServerContext*,
                                      const tfplugin6::ValidateProviderCall* call,
                                      tfplugin6::ValidateProviderReply* reply) override {
    return Answer(*reply, [&](Diagnostics& found) {
      provider_.ValidateSettings(FromProto(provider_.settings_schema(), call->config(), found),
                                 found);
    });
  }

  grpc::Status ConfigureProvider(grpc::ServerContext*, const tfplugin6::ConfigureCall* call,
                                 tfplugin6::FindingsReply* reply) override {
    return Answer(*reply, [&](Diagnostics& found) {
      const Value config = FromProto(provider_.settings_schema(), call->config(), found);
      if (!found.HasError()) provider_.Configure(config, found);
    });
  }

  grpc::Status ValidateResourceConfig(grpc::ServerContext*,
                                      const tfplugin6::ValidateResourceCall* call,
                                      tfplugin6::FindingsReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      ValidateResource(resource, FromProto(resource.schema().root, call->config(), found), found);
    });
  }

  grpc::Status UpgradeResourceState(grpc::ServerContext*, const tfplugin6::UpgradeCall* call,
                                    tfplugin6::StateReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      ToProto(UpgradeState(resource, call->version(), call->state().json(), found),
              *reply->mutable_state());
    });
  }

  grpc::Status MoveResourceState(grpc::ServerContext*, const tfplugin6::MoveCall* call,
                                 tfplugin6::StateReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      if (call->from_type() != call->type()) {
        return found.Error("Cannot move between resource types",
                           "A " + call->from_type() + " cannot become a " + call->type() + ".");
      }
      Return({UpgradeState(resource, call->version(), call->state().json(), found),
              call->private_data()},
             *reply);
    });
  }

  grpc::Status ReadResource(grpc::ServerContext*, const tfplugin6::ReadCall* call,
                            tfplugin6::StateReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      const Instance prior{FromProto(resource.schema().root, call->state(), found),
                           call->private_data()};
      Return(prior.state.is_null() ? prior : resource.Read(prior, found), *reply);
    });
  }

  grpc::Status PlanResourceChange(grpc::ServerContext*, const tfplugin6::PlanCall* call,
                                  tfplugin6::PlanReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      const Attribute& root = resource.schema().root;
      const Instance prior{FromProto(root, call->prior(), found), call->private_data()};
      const Value config = FromProto(root, call->config(), found);
      if (found.HasError()) return;
      const Plan plan = PlanResource(resource, prior, config, found);
      ToProto(plan.planned, *reply->mutable_planned());
      for (const AttributePath& path : plan.replace) ToProto(path, *reply->add_replace());
      reply->set_private_data(prior.private_data);
    });
  }

  grpc::Status ApplyResourceChange(grpc::ServerContext*, const tfplugin6::ApplyCall* call,
                                   tfplugin6::ApplyReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      const Attribute& root = resource.schema().root;
      const Instance prior{FromProto(root, call->prior(), found), call->private_data()};
      const Value planned = FromProto(root, call->planned(), found);
      if (!found.HasError()) Return(ApplyResource(resource, prior, planned, found), *reply);
    });
  }

  grpc::Status ImportResourceState(grpc::ServerContext*, const tfplugin6::ImportCall* call,
                                   tfplugin6::ImportReply* reply) override {
    return AnswerFor(call->type(), *reply, [&](Resource& resource, Diagnostics& found) {
      const Value state = resource.Import(call->id(), found);
      if (found.HasError()) return;
      tfplugin6::Imported& object = *reply->add_objects();
      object.set_type(call->type());
      Return({state}, object);
    });
  }

  grpc::Status StopProvider(grpc::ServerContext*, const tfplugin6::Nothing*,
                            tfplugin6::Nothing*) override {
    provider_.Stop();
    return grpc::Status::OK;
  }

 private:
  template <typename Reply>
  static void Return(const Instance& instance, Reply& reply) {
    ToProto(instance.state, *reply.mutable_state());
    reply.set_private_data(instance.private_data);
  }

  // Runs `work` and copies its diagnostics into the reply. No exception gets past it.
  template <typename Reply, typename Work>
  static grpc::Status Answer(Reply& reply, Work work) {
    Diagnostics found;
    try {
      work(found);
    } catch (const std::exception& error) {
      found.Error("Internal error in steady", std::string("Please report this: ") + error.what());
    }
    for (const Diagnostic& diagnostic : found.all()) ToProto(diagnostic, *reply.add_findings());
    return grpc::Status::OK;
  }

  template <typename Reply, typename Work>
  grpc::Status AnswerFor(const std::string& type, Reply& reply, Work work) {
    return Answer(reply, [&](Diagnostics& found) {
      if (Resource* resource = provider_.Find(type, found)) work(*resource, found);
    });
  }

  Provider& provider_;
};

}  // namespace steady
