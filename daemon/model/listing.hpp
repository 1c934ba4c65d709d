#pragma once

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// What one provider says of its models. It is asked only when something needs the answer, by one caller at a time,
/// and a provider that does not answer has simply said nothing. Use it on the loop.
class Listing {
 public:
  struct Entry {
    std::string id;
    ModelFacts facts;
  };
  static constexpr std::chrono::seconds usual_max_age{600};

  explicit Listing(HttpClient& http) : http_(http) {}

  /// `any` is a model of that provider: its id does not matter.
  Task<> refresh(const Model& any, const Environment& env, std::chrono::seconds max_age, std::stop_token stop);
  /// Ollama tells of each model apart. Whether this one can call tools, if it says.
  Task<bool> describe(const Model& model, const Environment& env);

  /// Less those that cannot chat, where that shows.
  const std::vector<Entry>& entries() const { return entries_; }
  ModelFacts facts_of(std::string_view id) const;

 private:
  struct Description {
    ModelFacts facts;
    bool calls_tools = true;
    loop::Clock::time_point expiry;
  };

  HttpClient& http_;
  Gate asking_{1};
  std::vector<Entry> entries_;
  std::optional<loop::Clock::time_point> asked_;
  std::map<std::string, Description, std::less<>> described_;
};

/// Makes models, each with the listing that all of its account share.
class Listings {
 public:
  explicit Listings(HttpClient& http) : http_(http) {}

  /// Fails if the provider's key is missing or unusable.
  Result<Model> model_of(const ProviderSettings& provider, std::string_view id, const Environment& env);

 private:
  HttpClient& http_;
  std::map<std::string, std::shared_ptr<Listing>> by_account_;
};

}  // namespace subagentd
