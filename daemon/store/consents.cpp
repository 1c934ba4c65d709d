#include "store/consents.hpp"

namespace subagentd {

Task<Result<Consents::Given>> Consents::load() const {
  return store_.run([&database = store_.database_, workspace = workspace_]() -> Result<Given> {
    Given given;
    auto rows = database.query("SELECT kind, text FROM consents WHERE workspace = ?", workspace);
    while (rows.next()) (rows.text(0) == "grant" ? given.grants : given.approvals).emplace(rows.text(1));
    return given;
  });
}

Task<Result<void>> Consents::set_grants(std::vector<std::string> grants) const {
  return store_.run(
      [&database = store_.database_, workspace = workspace_, grants = std::move(grants)]() -> Result<void> {
        database.transaction([&] {
          database.execute("DELETE FROM consents WHERE workspace = ? AND kind = 'grant'", workspace);
          for (const auto& grant : grants)
            database.execute("INSERT INTO consents VALUES (?, 'grant', ?)", workspace, grant);
        });
        return {};
      });
}

Task<Result<void>> Consents::add_approval(std::string approval) const {
  return store_.run(
      [&database = store_.database_, workspace = workspace_, approval = std::move(approval)]() -> Result<void> {
        database.execute("INSERT OR IGNORE INTO consents VALUES (?, 'approval', ?)", workspace, approval);
        return {};
      });
}

Task<Result<void>> Consents::clear() const {
  return store_.run([&database = store_.database_, workspace = workspace_]() -> Result<void> {
    database.execute("DELETE FROM consents WHERE workspace = ?", workspace);
    return {};
  });
}

}  // namespace subagentd
