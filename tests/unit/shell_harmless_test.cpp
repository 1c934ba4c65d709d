#include "shell_support.hpp"

using namespace subagentd;
using namespace subagentd::permission;
using namespace subagentd::permission::testing;

namespace {

/// An unknown path is ?, and a recursive one ends in +.
std::string shown(const std::vector<FileUse>& uses) {
  std::string paths;
  for (const auto& use : uses) {
    paths += (paths.empty() ? "" : " ") + (use.path.known ? use.path.text : "?") + (use.recursive ? "+" : "");
  }
  return paths;
}

std::string reads(std::string_view line) { return shown(analysed(line).reads); }
std::string writes(std::string_view line) { return shown(analysed(line).writes); }

}  // namespace

TEST_CASE("ordinary exploring is harmless") {
  for_each_row(R"rows(
    ls -la src 2>/dev/null | head -20
    pwd && which cc; command -v make; python3 --version
    cd src && cat *.c | wc -l
    tail -n +5 log >&2
    grep -rn --include='*.c' -A3 -e -x . | sort -k2,2nr | uniq -c | cut -d: -f1
    grep -c main *.c
    rg -n -tcpp -g '!build' 'a|b' src/*.c
    rg --files | head
    find . -type f \( -name '*.c' -o -name '*.h' \) -not -path './build/*'
    find src -name '*.c' -exec grep -l main {} +
    find . -print0 | xargs -0 wc -l
    sed -n '10,20p;/^int /,/}/{p}' a.c
    sed -E -e 's/[[:space:]]+$//g' -e 's|a/b|w|' a.c
    awk -F: 'NR >= 2 || $3 { print $1 }' table
    jq -r '.scripts | keys[]' package.json
    jq --arg n a --argjson m 1 '.[$n]' package.json
    rg --glob=*.c main; sleep 1 & wait $!
    git status -sb && git --no-pager log --oneline -n 10 --since='1 week ago' -- src
    git -C lib diff --stat HEAD~1..HEAD
    git show HEAD:README.md; git blame -L 1,5 a.c
    git branch -avv; git branch --list 'fix*'; git tag; git remote -v; git stash list
    git rev-parse --abbrev-ref HEAD; git ls-files '*.c'; git grep -n main
    for f in src/*.c; do echo "== $f"; head -3 "$f"; done
    while IFS= read -r line; do printf '%s\n' "$line"; done < list
    diff -u <(sort a) <(sort b)
    LC_ALL=C timeout 5 /usr/bin/du -sh .
    FILE=src/a.c; sed -n 1,5p $FILE
    date +%F; tree -L 2; [ -d src ] && stat -c %s src
    bash -c 'ls | wc -l'
  )rows",
               [](const std::string& line) { CHECK(is_harmless(line)); });
}

TEST_CASE("a harmless program is not so with a flag that writes or runs something") {
  for_each_row(R"rows(
    echo a > f
    ls &>> f
    ls >& f
    ls 1<> f
    echo a 1< f > /dev/stdout
    cat < /dev/tcp/127.0.0.1/9
    bash -c 'echo a > /dev/stdout' 1< f
    cat < $a
    find . -ok sort {} + -name -o -name \;
    xargs -I CI env DEBUG=1 CI=1 git diff
    LC_ALL=zh_CN.GBK bash -c ls
    tree -P -- -o f
    find . -delete
    find . -fprint f
    find . -exec rm {} +
    find . -name *.c
    sort -o f a
    sort -rof a
    sort a --out=f
    sort --compress-program=a b
    sort *
    uniq a b
    uniq src/*
    rg --pre a b
    rg -nz a
    rg a $b
    sed -i s/a/b/ f
    sed -ni p f
    sed --in-pl p f
    sed 'w f' a
    sed -n '1e date' a
    sed 's/a/b/e' a
    sed 's/a/b/gw f' a
    sed 's/[/]/x/w f/p' a
    sed -e p -e 'r /etc/hostname' a
    sed -f script a
    awk 'BEGIN { system("a") }'
    awk '{ print > "f" }'
    awk '{ print | "sh" }'
    jq -n env
    jq -n --arg a . env
    wait $a
    date -s now
    date 01010000
    hostname a
    tree -o f
    tree -Lo 2 f
    file -C
    printf -v PATH .
    printf %n PATH
    time -o f ls
    \time -o f ls
    env
    git -c core.pager=a log
    git --exec-path=. status
    git diff --output=f
    git log -S --output=f
    git diff --ext-diff
    git grep -O a
    git branch new
    git branch -D old
    git tag v1
    git remote add a b
    git stash
    git reflog expire --all
    git log $a
    GIT_EXTERNAL_DIFF=a git diff
    ./ls
    bin/env ls
    ls() { :; }; ls
    tee f
  )rows",
               [](const std::string& line) { CHECK_FALSE(is_harmless(line)); });
}

TEST_CASE("the paths of a harmless command are reads") {
  CHECK(reads("cat a - ~/b '~/c' /d < e") == "a ~/b ./~/c /d e");
  CHECK(reads("head -n 5 a; grep -f b c; grep -e d e; grep f g; sed -n 1p h") == "a b c e g h");
  CHECK(reads("ls; grep -r a; rg a src; find lib") == ". .+ src+ lib");
  CHECK(reads("cat src/*.c; wc -l *.c; ls src/*") == "src/+ .+ src/");
  CHECK(reads("cat $a; cat src/*/../../b; cat .*/c; wc --files0-from=d; cat /proc/self/cwd/e") == "? ? ? ? ?");
  CHECK(reads("git -C lib show HEAD:.env") == "lib lib/HEAD:.env lib/.env");
  CHECK(reads("grep -r /api --include=*.ts src; grep a -- --include=*.ts") == "src+ .+");
  CHECK(reads("git grep /api src; git grep -e a /b; git grep $a") == ".+ src+ .+ /b+");
  CHECK(reads("echo /etc/*; for a in ~/*; do :; done; awk 1 -v b") == "/etc/ ~/ -v b");
  CHECK(reads("find src -exec cat {} +") == "src src+");
  CHECK(reads("make a; cat <(echo b) /dev/null").empty());
}

TEST_CASE("a path is placed in every folder that the shell may be in") {
  CHECK(writes("cd a && cd b && : > f") == "a/b/f");
  CHECK(writes("cd a; : > f") == "f a/f");
  CHECK(writes("cd a || : > f") == "f");
  CHECK(writes("cd a > f") == "f");
  CHECK(writes("cd a/../b && : > f") == "a/../b/f b/f");
  CHECK(writes("cd && : > f; : > /g") == "~/f /g");
  CHECK(writes("(cd a); cd b | cd c; bash -c 'cd d'; cd e & : > f") == "f");
  CHECK(writes("eval cd a && command cd b && : > f") == "a/b/f");
  CHECK(writes("if cd a; then : > f; else : > g; fi") == "a/f g");
  for_each_row(R"rows(
    cd $a && : > f
    cd - && : > f
    pushd a && : > f
    while :; do : > f; cd ..; done
    g() { : > f; }; cd a; g
    trap ': > f' EXIT
    CDPATH=/; cd a && : > f
    HOME=/; : > ~/f
    env -C a sh -c ': > f'
    : > *.c
  )rows",
               [](const std::string& line) { CHECK(writes(line) == "?"); });
  CHECK(writes("ls > /dev/null 2>&1 3>&- > /dev/stderr").empty());
}
