#include "provider/framework/codec.h"

#include <gtest/gtest.h>
#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/Shrinkable.h>
#include <rapidcheck/gen/Arbitrary.h>
#include <rapidcheck/gen/Container.h>
#include <rapidcheck/gen/Exec.h>
#include <rapidcheck/gen/Numeric.h>
#include <rapidcheck/gen/Text.h>

#include <nlohmann/json.hpp>

namespace steady {

void PrintTo(const Value& value, std::ostream* out) { *out << value.ToString(); }

namespace {

using std::string_literals::operator""s;  // NOLINT(misc-unused-using-decls): it is used.

constexpr uint64_t kSeeds = 500;

Attribute EveryKind() {
  std::vector<Attribute> leaves = {String("s"),     Integer("i"),     Float("f"),    Bool("b"),
                                   StringList("l"), StringSet("set"), StringMap("m")};
  std::vector<Attribute> nested = leaves;
  nested.push_back(Block("blocks", leaves).Items(0, 0));
  leaves.push_back(Object("single", nested));
  return Object("root", leaves);
}

int Below(int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); }

std::string AnyText() {
  std::string text;
  for (int i = Below(40); i > 0; --i)
    text += std::array{"a", "\"", "\\", "\n", "ü", "𝄞", " ", "1"}.at(Below(8));
  return text;
}

Value Any(const Attribute& type, Kind kind, bool with_unknowns) {
  if (const int roll = Below(10); roll < 2)
    return roll == 0 && with_unknowns ? Value::Unknown() : Value();
  Value::List elements;
  Value::Map members;
  switch (kind) {
    case Kind::kString:
      return AnyText();
    case Kind::kInteger:
      return *rc::gen::arbitrary<int64_t>();
    case Kind::kFloat:
      return Below(2) == 0 ? Value(*rc::gen::arbitrary<double>())
                           : Value(Value::Decimal{"0." + std::to_string(Below(9999))});
    case Kind::kBool:
      return Below(2) == 0;
    case Kind::kStringMap:
      for (int i = Below(20); i > 0; --i)
        members[AnyText()] = Any(type, Kind::kString, with_unknowns);
      return members;
    case Kind::kObject:
      for (const Attribute& child : type.children)
        members[child.name] = Any(child, child.kind, with_unknowns);
      return members;
    default:
      for (int i = Below(4); i > 0; --i)
        elements.push_back(
            Any(type, type.is_block() ? Kind::kObject : Kind::kString, with_unknowns));
      return elements;
  }
}

Value Sample(uint64_t seed, bool with_unknowns) {
  return rc::gen::exec([=] { return Any(EveryKind(), Kind::kObject, with_unknowns); })(
             rc::Random(seed), 100)
      .value();
}

TEST(Codec, MsgpackKeepsEveryValueAndItsBytes) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Value value = Sample(seed, /*with_unknowns=*/true);
    const Value decoded = DecodeMsgpack(EveryKind(), EncodeMsgpack(value)).value();
    ASSERT_EQ(decoded, value) << "seed " << seed;
    ASSERT_EQ(EncodeMsgpack(decoded), EncodeMsgpack(value)) << "seed " << seed;
  }
}

TEST(Codec, JsonKeepsEveryKnownValue) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Value value = Sample(seed, /*with_unknowns=*/false);
    ASSERT_EQ(DecodeJson(EveryKind(), ToJson(value).dump()).value(), value) << "seed " << seed;
  }
}

TEST(Codec, TruncatedMsgpackIsAnError) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const std::string bytes = EncodeMsgpack(Sample(seed, /*with_unknowns=*/true));
    ASSERT_FALSE(DecodeMsgpack(EveryKind(), bytes.substr(0, seed % bytes.size())).ok())
        << "seed " << seed;
  }
}

TEST(Codec, KnowsTheBytesThatTheCliSends) {
  EXPECT_EQ(EncodeMsgpack(Value::Unknown()), "\xd4\x00\x00"s);
  EXPECT_TRUE(
      DecodeMsgpack(String("s"), "\xc7\x03\x0c\x81\x01\xc2").value().is_unknown());  // Refined.
  for (const std::string& number :
       {"\xa3"s + "0.1", "\xcb\x40\x00\x00\x00\x00\x00\x00\x00"s, "\xff"s}) {
    EXPECT_EQ(EncodeMsgpack(DecodeMsgpack(Float("f"), number).value()), number);
  }
  EXPECT_EQ(EncodeMsgpack(DecodeJson(Float("f"), "0.1").value()), "\xa3"s + "0.1");
}

TEST(Codec, HostileSizesFailAtOnce) {
  EXPECT_EQ(DecodeMsgpack(EveryKind(), std::string(100000, '\x91')).status().message(),
            "msgpack is nested more than 64 deep");
  EXPECT_FALSE(DecodeMsgpack(EveryKind(), "\xdd\xff\xff\xff\xff").ok());
  EXPECT_FALSE(DecodeJson(EveryKind(), std::string(100000, '[') + std::string(100000, ']')).ok());
}

TEST(Codec, StateMayLackOrAddAttributes) {
  const Attribute type = Object("root", {String("kept"), String("new")});
  EXPECT_EQ(DecodeJson(type, R"({"kept":"a","gone":1})").value(),
            Value(Value::Map{{"kept", "a"}, {"new", {}}}));
  EXPECT_EQ(DecodeJson(type, R"({"kept":1})").status().message(),
            "`kept` cannot hold a JSON number");
}

}  // namespace
}  // namespace steady
