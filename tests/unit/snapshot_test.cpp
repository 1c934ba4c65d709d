#include "scratch_repository.hpp"

using namespace subagentd;

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot holds the working tree, and leaves the repository alone") {
  shell("for f in a b c d; do printf 1 >$f; done; echo '*.log' >.gitignore; commit; git gc -q");
  shell("printf 2 >a; printf u >u; printf s >.env; mkdir logs; printf l >logs/a.log");
  const auto before = fingerprint();
  const auto id = must(snapshots().take());
  CHECK(show(snapshots().changes_since(id)) == "");
  shell("printf 3 >a; rm b u; chmod +x c; touch d; ln -s a l; printf t >.env; printf m >logs/a.log; printf n >logs/n");
  CHECK(show(snapshots().changes_since(id)) == "a:2>3 b:1>- c:1>1* l:->a@ logs/n:->n u:u>- ");
  CHECK(fingerprint() == before);
  CHECK(show(snapshots().changes_since(must(snapshots().take()))) == "");
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot outlives the history that it borrowed from") {
  shell("printf packed >a; commit; git gc -q; printf loose >b; commit");
  const auto id = must(snapshots().take());
  shell("rm -rf .git a b; git init -q");
  CHECK(show(snapshots().changes_since(id)) == "a:packed>- b:loose>- ");
  CHECK(snapshots().forget(id));
  CHECK_FALSE(snapshots().changes_since(id));
  CHECK_FALSE(snapshots().forget("../repository"));
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot on another file system survives a gc") {
  shell("printf packed >a; commit; git gc -q; printf loose >b; commit");
  const auto store = "/dev/shm/" + std::filesystem::path(home).filename().string();
  const Snapshots elsewhere(top, store, env);
  const auto id = must(elsewhere.take());
  shell("rm a b; commit; git gc -q --prune=now");
  CHECK(show(elsewhere.changes_since(id)) == "a:packed>- b:loose>- ");
  std::filesystem::remove_all(store);
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot has exact bytes, and runs none of the repository's programs") {
  shell(R"(printf 'a text\nb filter=upper\n' >.gitattributes; printf 'x\r\n' >a; printf low >b
           git config filter.upper.clean 'touch ~/ran; tr a-z A-Z'; commit; git status
           git config core.fsmonitor 'touch ~/ran; false'; rm ~/ran)");
  const auto id = must(snapshots().take());
  shell("rm a b");
  CHECK(show(snapshots().changes_since(id)) == "a:x\r\n>- b:low>- ");
  CHECK_FALSE(std::filesystem::exists(home + "/ran"));
}

TEST_CASE_FIXTURE(ScratchRepository, "a change of ignore rules neither adds nor deletes a file") {
  shell("printf a >.git/info/exclude; printf 1 >a; printf 1 >b");
  const auto id = must(snapshots().take());
  shell("printf b >.git/info/exclude");
  CHECK(show(snapshots().changes_since(id)) == "");
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot only notes a huge file, and never reads through a link") {
  shell("mkdir d ~/other; printf 1 >d/a; printf 2 >~/other/a; commit; truncate -s 20G huge still");
  const auto id = must(snapshots().take());
  shell("printf x >>huge; rm -r d; ln -s ../other d; mkfifo pipe");
  CHECK(show(snapshots().changes_since(id)) == "d:->../other@ d/a:1>- huge:>(large) ");
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot works in any shape of repository") {
  shell("mkdir w; printf 0 >w/a; printf 0 >outside");
  std::string below = "/w";
  SUBCASE("no commit") {}
  SUBCASE("linked worktree") {
    shell("commit; git worktree add -q ../linked");
    below = "/../linked/w";
  }
  SUBCASE("mid-merge") {
    shell("commit; git checkout -qb b; echo b >w/a; commit; git checkout -q main; echo m >w/a; commit; ! git merge b");
  }
  SUBCASE("split index") { shell("commit; git update-index --split-index"); }
  SUBCASE("SHA-256") { shell("rm -rf .git; git init -q --object-format=sha256; commit"); }
  shell("printf 1 >a", top + below);
  const auto id = must(snapshots(below).take());
  shell("printf 2 >a; printf 2 >../outside", top + below);
  CHECK(show(snapshots(below).changes_since(id)) == "a:1>2 ");
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot reaches into submodules and nested repositories") {
  shell("git init -q sub; (cd sub; printf 1 >a; commit); commit; git init -q nested; printf 1 >nested/a");
  const auto id = must(snapshots().take());
  shell("printf 2 >sub/a; printf 2 >nested/a");
  CHECK(show(snapshots().changes_since(id)) == "nested/a:1>2 sub/a:1>2 ");
}

TEST_CASE_FIXTURE(ScratchRepository, "a snapshot takes names as they are, and leaves out its own store") {
  shell(R"(printf '*.o\n' >.gitignore; for f in ':(x) y' '-a' '"q' ':!b*.o'; do printf 1 >"./$f"; done; commit)");
  const Snapshots inside(top, top + "/store", env);
  const auto id = must(inside.take());
  shell("rm ./:* ./-a ./?q");
  CHECK(show(inside.changes_since(id)) == "\"q:1>- -a:1>- :(x) y:1>- ");
}

TEST_CASE_FIXTURE(ScratchRepository, "a folder that no repository tracks has no snapshots") {
  shell("mkdir ignored; echo ignored/ >.gitignore");
  CHECK(snapshots().is_git());
  CHECK_FALSE(snapshots("/ignored").is_git());
  CHECK_FALSE(snapshots("/..").is_git());
  CHECK_FALSE(snapshots("/..").take());
}
