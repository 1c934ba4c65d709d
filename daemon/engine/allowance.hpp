#pragma once

#include <memory>

#include "model/model.hpp"

namespace subagentd {

/// What a turn and its descendants may still spend. Whatever is spent counts against each enclosing allowance too.
class Allowance {
 public:
  /// `source` names the budget in messages.
  Allowance(protocol::Budget budget, std::string source, std::shared_ptr<Allowance> outer)
      : budget_(budget), source_(std::move(source)), outer_(std::move(outer)) {}

  /// Whether a request may be sent to this model now. One that is being retried is no new step.
  Result<void> check(const Model& model, bool is_new_step) const;
  void count_step();
  void spend(const protocol::Usage& usage);

  const protocol::Budget& budget() const { return budget_; }

 private:
  protocol::Budget budget_;
  std::string source_;
  std::shared_ptr<Allowance> outer_;
  std::int64_t steps_ = 0;
  std::int64_t tokens_ = 0;
  double usd_ = 0;
};

Result<void> check_budget(const std::optional<protocol::Budget>& budget);

/// Each limit at the lower of its two values.
protocol::Budget tighter(protocol::Budget budget, const std::optional<protocol::Budget>& other);

}  // namespace subagentd
