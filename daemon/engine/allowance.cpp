#include "engine/allowance.hpp"

namespace subagentd {

Result<void> Allowance::check(const Model& model, bool is_new_step) const {
  if (budget_.usd && !model.has_price()) {
    return failure(ErrorCode::bad_settings,
                   "A budget in usd cannot be kept: the price of {} is unknown. Give its provider in config.yaml a "
                   "`price: {{input: 3, output: 15}}`, in dollars for a million tokens.",
                   model.name());
  }
  if (is_new_step && budget_.steps && steps_ >= *budget_.steps) {
    return failure(ErrorCode::limit_reached, "It was stopped after {} steps ({}).", steps_, source_);
  }
  if (budget_.tokens && tokens_ >= *budget_.tokens) {
    return failure(ErrorCode::token_limit, "It was stopped after {} tokens ({}).", tokens_, source_);
  }
  if (budget_.usd && usd_ >= *budget_.usd)
    return failure(ErrorCode::token_limit, "It was stopped after ${:.4f} ({}).", usd_, source_);
  return outer_ ? outer_->check(model, is_new_step) : Result<void>();
}

void Allowance::count_step() {
  ++steps_;
  if (outer_) outer_->count_step();
}

void Allowance::spend(const protocol::Usage& usage) {
  tokens_ += usage.tokens();
  usd_ += usage.cost_usd.value_or(0);
  if (outer_) outer_->spend(usage);
}

Result<void> check_budget(const std::optional<protocol::Budget>& budget) {
  if (!budget || (budget->tokens.value_or(1) > 0 && budget->usd.value_or(1) > 0 && budget->seconds.value_or(1) > 0 &&
                  budget->steps.value_or(1) > 0)) {
    return {};
  }
  return failure(ErrorCode::invalid_params, "Each part of \"budget\" must be above 0. For no limit, leave it out.");
}

protocol::Budget tighter(protocol::Budget budget, const std::optional<protocol::Budget>& other) {
  const auto lower = [](auto& limit, const auto& to) {
    if (to && (!limit || *to < *limit)) limit = to;
  };
  if (!other) return budget;
  lower(budget.tokens, other->tokens);
  lower(budget.usd, other->usd);
  lower(budget.seconds, other->seconds);
  lower(budget.steps, other->steps);
  return budget;
}

}  // namespace subagentd
