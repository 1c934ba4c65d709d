#include "tools/mcp.hpp"

#include "base/base64.hpp"
#include "base/ids.hpp"
#include "mcp/server.hpp"
#include "mcp/structured_content.hpp"
#include "tools/define.hpp"
#include "tools/image.hpp"
#include "tools/long_output.hpp"

namespace subagentd::tools {
namespace {

/// A result's blocks, as a model can be shown them: text, and one image.
class Content {
 public:
  explicit Content(Json result) {
    bool has_text = false;
    for (const auto block : result["content"].items()) {
      has_text |= block["type"].string() == "text";
      add(block);
    }
    const auto structured = result["structuredContent"];
    if (!structured.is_null() && !(has_text && mcp::is_repeated_in(outcome_.output, structured)))
      add_line(structured.dump());
    if (result["isError"].boolean().value_or(false)) {
      outcome_.status = protocol::ToolStatus::failed;
      outcome_.output.insert(0, "Error: ");
    }
  }

  Outcome take() { return std::move(outcome_); }

 private:
  void add(Json block) {
    const auto type = block["type"].string();
    if (type == "text") return add_line(block["text"].string());
    if (type == "resource_link") {
      return add_line(fmt::format("[A link to {}: {}]", block["uri"].string(),
                                  block[block["description"].exists() ? "description" : "name"].string()));
    }
    if (type != "resource") return add_data(block["mimeType"].string(), block["data"].string());
    const auto resource = block["resource"];
    add_line(fmt::format("[{}]", resource["uri"].string()));
    resource["text"].exists() ? add_line(resource["text"].string())
                              : add_data(resource["mimeType"].string(), resource["blob"].string());
  }

  void add_data(std::string_view media_type, std::string_view base64) {
    if (!media_type.starts_with("image/"))
      return add_line(fmt::format("[Data of type \"{}\" cannot be shown.]", text::summary(media_type, 80)));
    if (outcome_.image) return add_line("[A further image is left out.]");
    auto shown = show_image(from_base64(base64));
    add_line(shown ? shown->output : fmt::format("[An image is left out. {}]", shown.error().message));
    if (shown) outcome_.image = std::move(shown->image);
  }

  void add_line(std::string_view line) { outcome_.output.append(outcome_.output.empty() ? "" : "\n").append(line); }

  Outcome outcome_;
};

class HostCaller final : public mcp::Caller {
 public:
  HostCaller(Host& host, const mcp::Launch& server) : host_(host), server_(server) {}

  /// Named, so that a server's words cannot pass for an agent's or ours.
  Task<std::optional<std::string>> ask(std::string question, std::vector<std::string> options,
                                       std::stop_token stop) override {
    return host_.ask(fmt::format("From the MCP server \"{}\": {}", server_.definition.name, question),
                     std::move(options), std::move(stop));
  }
  void show_progress(std::string_view line) override { host_.show_output(server_.without_secrets(std::string(line))); }

 private:
  Host& host_;
  const mcp::Launch& server_;
};

class McpCall final : public Call {
 public:
  McpCall(mcp::Server& server, const mcp::ToolInfo& tool, std::string arguments)
      : server_(server), tool_(tool), arguments_(std::move(arguments)) {}

  std::optional<std::string> subject() const override { return arguments_; }

  std::string title(const Place& /*place*/) const override {
    return text::summary(
        fmt::format("{}: {} {}", server_.definition().name, tool_.name, text::head(arguments_, longest_title_part)),
        longest_title_part);
  }

  Task<Result<Outcome>> run(const Context& context) override {
    HostCaller caller(context.host, server_.launch());
    const mcp::ToolCall call{tool_, arguments_, caller};
    const auto response = co_await server_.call(call, context.stop);
    if (!response) co_return failure(response.error());
    const auto read = [&] { return Content(response->result).take(); };
    auto outcome = co_await loop::offload(read);
    if (outcome.status == protocol::ToolStatus::failed)
      outcome.output = server_.launch().without_secrets(outcome.output);
    LongOutput output(context.spill_file);
    co_await output.append(outcome.output);
    outcome.output = output.text();
    co_return outcome;
  }

 private:
  mcp::Server& server_;
  const mcp::ToolInfo& tool_;
  std::string arguments_;
};

}  // namespace

std::vector<Tool> mcp_tools(const std::shared_ptr<mcp::Server>& server,
                            const std::shared_ptr<const mcp::Offer>& offer) {
  // Another server of the same name does not inherit what was allowed to this one.
  const auto consent = fmt::format("any arguments (server {:016x})", stable_hash(server->definition().grant()));
  std::vector<Tool> tools;
  for (const auto& info : offer->tools) {
    const auto parse = [server, offer, &info](Json arguments) -> Result<std::unique_ptr<Call>> {
      if (!arguments.is(Json::Kind::object)) return failure(ErrorCode::invalid_params, "They must be a JSON object.");
      return std::make_unique<McpCall>(*server, info, arguments.dump());
    };
    tools.push_back({.spec = {info.offered_name, info.description, info.schema},
                     .parse = parse,
                     .mcp = Tool::Mcp{info.full_name, consent, info.only_reads}});
  }
  return tools;
}

}  // namespace subagentd::tools
