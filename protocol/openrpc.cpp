#include "protocol/openrpc.hpp"

#include "protocol/json/schema.hpp"
#include "protocol/messages/event.hpp"
#include "protocol/messages/methods.hpp"

namespace subagentd::protocol {
namespace {

template <class Method>
void write_method(JsonWriter& out) {
  const auto write_param = [&](std::string_view name, std::string_view description, bool required, auto type) {
    out.object([&] {
      out.member("name", name);
      out.member("required", required);
      out.key("schema");
      write_schema<typename decltype(type)::type>(out, description);
    });
  };
  out.object([&] {
    out.member("name", Method::method);
    out.member("summary", Method::summary);
    out.member("paramStructure", "by-name");
    out.array("params", [&] {
      // OpenRPC wants the required parameters first.
      for (const bool wanted : {true, false}) {
        for_each_field<Method>([&](std::string_view name, std::string_view description, bool required, auto type) {
          if (required == wanted) write_param(name, description, required, type);
        });
      }
    });
    // A method with no result is a notification.
    if constexpr (requires { typename Method::Reply; }) {
      out.object("result", [&] {
        out.member("name", "result");
        out.key("schema");
        if constexpr (std::same_as<typename Method::Reply, Null>) {
          out.raw(R"({"type":"null"})");
        } else {
          write_schema<typename Method::Reply>(out);
        }
      });
    }
  });
}

template <class... Methods>
void write_methods(JsonWriter& out, MethodList<Methods...> /*methods*/) {
  (write_method<Methods>(out), ...);
}

template <class... Types>
void write_named_schemas(JsonWriter& out) {
  (out.object(Types::schema_name, [&] { write_object_keywords<Types>(out); }), ...);
}

struct EventType {
  std::string type;
  static void fields(auto& self, auto&& field) { field("type", self.type, "The key of this schema."); }
};

template <class... Bodies>
void write_events(JsonWriter& out, std::type_identity<std::variant<Bodies...>> /*bodies*/) {
  (out.object(Bodies::type, [&] { write_object_keywords<EventType, EventHeader, Bodies>(out); }), ...);
}

}  // namespace

RawJson openrpc_document() {
  return json_object([](JsonWriter& out) {
    out.member("openrpc", "1.3.2");
    out.object("info", [&] {
      out.member("title", "subagentd");
      out.member("version", version);
      out.member("description", "x-events holds the params of the session/event notification, by their type.");
    });
    out.array("methods", [&] {
      write_methods(out, Requests());
      write_method<Lagged>(out);
      write_method<DownloadProgress>(out);
      write_method<Overview>(out);
    });
    out.object("x-events", [&] { write_events(out, std::type_identity<EventBody>()); });
    out.object("components", [&] {
      out.object("schemas", [&] {
        write_named_schemas<TurnResult, Usage, GetSession::Reply, ListedSession, Spending, UsageRow>(out);
      });
    });
  });
}

}  // namespace subagentd::protocol
