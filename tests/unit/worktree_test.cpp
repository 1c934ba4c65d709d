#include "workspace/worktree.hpp"

#include <future>

#include "scratch_repository.hpp"

using namespace subagentd;

TEST_CASE_FIXTURE(ScratchRepository, "a worktree starts from uncommitted work, and reports all that changed") {
  shell("for f in a b gone .env; do printf 1 >$f; done; echo deps/ >.gitignore; commit; rm gone");
  shell("printf 2 >a; printf s >staged; git add staged; mkdir -p new/deps deps; printf u >new/u");
  shell("printf d >deps/d; printf e >new/deps/e");
  const auto status = shell("git status -sb; git diff; git log");
  const auto before = fingerprint();
  const auto tree = must(Worktree::create(snapshots(), home + "/tree"));
  CHECK(shell("git status -sb; git diff; git log", tree.root()) == status);
  CHECK(shell("test ! -e .env; cat deps/d new/deps/e", tree.root()) == "de");
  CHECK(show(tree.changes()) == "");
  CHECK(fingerprint() == before);

  shell("printf 3 >a; commit; rm b; printf k >new.env", tree.root());
  const auto again = Worktree::reopen(snapshots(), tree.folder(), tree.root(), tree.base());
  CHECK(show(again.changes()) == "a:2>3 b:1>- new.env:->k ");
  CHECK(again.remove());
  CHECK(shell("test ! -e ~/tree; cat a deps/d") == "2d");
}

TEST_CASE_FIXTURE(ScratchRepository, "a worktree of a subfolder can be the parent of another") {
  shell("mkdir -p w/deps; printf 1 >w/a; printf o >o; printf d >w/deps/d; echo deps/ >.gitignore");
  SUBCASE("no commit") {}
  SUBCASE("detached") { shell("commit; git checkout -q --detach"); }
  const auto outer = must(Worktree::create(snapshots("/w"), home + "/outer"));
  shell("printf 2 >a", outer.root());
  const auto inner = must(Worktree::create(outer.snapshots(), home + "/inner"));
  CHECK(shell("git status >/dev/null; cat a ../o deps/d; printf 3 >a", inner.root()) == "2od");
  CHECK(show(inner.changes()) == "a:2>3 ");
  CHECK(show(outer.changes()) == "a:1>2 ");
}

TEST_CASE_FIXTURE(ScratchRepository, "a worktree has the parent's submodules and large files") {
  shell("git init -q sub; (cd sub; printf 1 >a; commit); git clone -q sub empty; commit");
  shell("rm -rf empty; mkdir empty; truncate -s 33M large");
  const auto tree = must(Worktree::create(snapshots(), home + "/tree"));
  CHECK(shell("git status -s; printf 2 >sub/a; printf n >sub/n", tree.root()) == "?? large\n");
  CHECK(show(tree.changes()) == "sub/a:1>2 sub/n:->n ");
}

TEST_CASE_FIXTURE(ScratchRepository, "eight worktrees can be made at once") {
  shell("printf 1 >a; commit; printf u >a");
  std::vector<std::future<Result<Worktree>>> trees(8);
  for (int number = 0; auto& tree : trees) {
    tree = std::async(std::launch::async, Worktree::create, snapshots(), fmt::format("{}/tree{}", home, ++number));
  }
  for (auto& made : trees) {
    const auto tree = must(made.get());
    shell("printf x >>a", tree.root());
    CHECK(show(tree.changes()) == "a:u>ux ");
  }
}

TEST_CASE_FIXTURE(ScratchRepository, "a worktree needs a repository and a new folder") {
  const auto outside = Worktree::create(snapshots("/.."), home + "/tree");
  REQUIRE_FALSE(outside);
  CHECK(outside.error().message.find("git repository") != std::string::npos);
  CHECK_FALSE(Worktree::create(snapshots(), top));
  CHECK(snapshots().is_git());
}
