#include "shell_support.hpp"

using namespace subagentd;
using namespace subagentd::permission;
using namespace subagentd::permission::testing;

namespace {

/// The words of each invocation: [known], <unknown>.
std::string words_of(std::string_view line) {
  std::string shown;
  for (const auto& invocation : analysed(line).invocations) {
    for (const auto& word : invocation.words) shown += word.known ? "[" + word.text + "]" : "<" + word.text + ">";
    shown += invocation.harmless ? ";" : "!";
  }
  return shown;
}

/// Whether a rule that allows `pattern` lets a line run with no question.
bool allowed(std::string_view pattern, std::string_view line) {
  return std::ranges::all_of(analysed(line).invocations, [&](const Invocation& each) {
    return each.harmless || match_command(pattern, each) == Match::yes;
  });
}

}  // namespace

TEST_CASE("a command is found wherever it stands and however it is spelt") {
  for_each_row(R"rows(
    deploy
    echo a && deploy x
    false || deploy x
    echo a; deploy x
    echo a | deploy x
    echo a |& deploy x
    echo a & deploy x
    echo a⏎deploy x
    echo a # note⏎deploy x
    ! deploy x
    (deploy x)
    { deploy x; }
    f() { deploy x; }
    if deploy x; then :; fi
    if a; then b; elif c; then d; else deploy x; fi
    while :; do deploy x; done
    until deploy x; do :; done
    for a in $(deploy x); do :; done
    select a in b; do deploy x; done
    case a in $(deploy x)) ;; esac
    case a in a) deploy x;; esac
    time deploy x
    coproc { deploy x; }
    echo $(deploy x)
    echo "a $(deploy x)"
    echo `deploy x`
    echo `echo \`deploy x\``
    cat <(deploy x)
    echo a > >(deploy x)
    echo a > "$(deploy x)"
    cat <<< $(deploy x)
    cat <<END⏎$(deploy x)⏎END
    echo ${a:-$(deploy x)}
    echo ${a/b/$(deploy x)}
    a=$(deploy x)
    a=(b $(deploy x))
    export a=$(deploy x)
    [[ -n $(deploy x) ]]
    trap 'deploy x' EXIT
    alias a='deploy x'
    d\eploy x
    'dep'"loy" x
    $'\x64eplo\171' x
    {deploy,x}
    deploy \⏎  x
    ./bin/deploy x
    ~/bin/deploy $x
    A=1 deploy x
    PATH=. deploy x
    env A=1 deploy x
    /usr/bin/env -i -u B -- deploy x
    timeout 5 deploy x
    timeout -k 1 --signal=INT 5 nice -n 3 nohup setsid stdbuf -oL deploy x
    echo x | xargs -n1 deploy
    xargs -I{} deploy {}
    sudo -u root A=1 deploy x
    command deploy x
    builtin eval deploy x
    exec -a name deploy x
    eval 'echo a;' deploy x
    bash -c 'deploy x'
    bash -euo pipefail -c 'deploy x'
    sh -c "sh -c 'deploy x'"
    bash -e ./deploy x
    find . -name a -exec deploy {} \;
    find . -exec echo {} + -execdir sh -c 'deploy x' \;
    watch -n 1 'deploy x'
    flock lock deploy x
  )rows",
               [](const std::string& line) { CHECK(denied("deploy *", line) == Match::yes); });
}

TEST_CASE("what cannot be known before it runs could be any command") {
  for_each_row(R"rows(
    $tool x
    "$(echo deploy)" x
    dep* x
    dep{l,{m,n}}oy x
    $'\cAeploy' x
    eval "$a"
    bash -c "$a"
    echo deploy x | bash
    bash <<< 'deploy x'
    bash -s <<END⏎deploy x⏎END
    bash /dev/stdin
    bash <(echo deploy x)
    source ./setup
    . ./setup
    echo 'not closed
    echo deploy | xargs env
    xargs -I{} sh -c {}
    env -S 'deploy x'
    timeout --sig INT 5 deploy x
    timeout $a
    find . $a
    su -c 'deploy x'
    git -c alias.a='!deploy x' a
    BASH_ENV=setup bash -c :
    PS4='$(deploy x)'; set -x; :
    RANDOM='a[$(deploy x)]'
    a='b[$(deploy x)]'; echo $((a))
    a='b[$(deploy x)]'; [[ a -eq 1 ]]
    a='b[$(deploy x)]'; echo ${c:a} 
    a='b[$(deploy x)]'; c[a]=1
    a='b[$(deploy x)]'; echo ${!a}
    a='$(deploy x)'; echo ${a@P}
    read a; for ((i = 0; i < a; i++)); do :; done
    : 'b[$(deploy x)]'; echo $((_))
    test -v 'a[$(deploy x)]'
    [[ -v 'a[$(deploy x)]' ]]
    [ $a ]
    printf -v 'a[$(deploy x)]' b
    read 'a[$(deploy x)]'
    unset 'a[$(deploy x)]'
    declare -i a='b[$(deploy x)]'
    let 'a[$(deploy x)]'
    hash -p ./bin/deploy ls; ls
    echo a >& '$(deploy x)'
  )rows",
               [](const std::string& line) { CHECK(denied("deploy *", line) == Match::maybe); });
}

TEST_CASE("a form that shfmt reads otherwise than bash or dash could be any command") {
  for_each_row(R"rows(
    echo a # note \⏎deploy x
    echo "${a:-'$(deploy x)'}"
    echo $(echo a)#; deploy x
    echo ""#; deploy x
    echo "$\⏎(deploy x)"
    cat <<END⏎EN\⏎D⏎deploy x⏎END
    cat <<"E"ND⏎a⏎END⏎deploy x
    echo `echo '`; deploy x; `'`
    echo {$,}{a@P}
    echo "${a:-"$\(deploy x)"}"
    echo "${a:-"$""(deploy x)"}"
    !(deploy x)
    time -- deploy x
    coproc deploy x | cat
    sh -c 'echo a &>/dev/null deploy x'
    sh -c '[[ a || deploy ]]'
  )rows",
               [](const std::string& line) { CHECK(denied("deploy *", line) != Match::no); });
  CHECK(denied("deploy *", "echo a\r#; deploy x") != Match::no);
}

TEST_CASE("ordinary work is not mistaken for a denied command") {
  for_each_row(R"rows(
    echo deploy x
    echo 'a; deploy x' # deploy x
    deployment x
    make deploy
    command -v deploy
    bash -c 'echo deploy'
    bash scripts/test deploy
    cat > notes <<'END'⏎$(deploy x) \⏎END
    cat <<END | wc -l⏎deploy $a⏎END⏎ls
    cat <<-END⏎	a⏎	END
    cat <<END⏎END
    git commit -m "$(cat <<'END'⏎It's done (mostly)⏎END⏎)"
    for f in *.c; do cc -c "$f" -o "${f%.c}.o"; done
    n=0; for ((i = 0; i < 3; i++)); do n=$((n + i)); done; [[ $n -gt 1 ]]
    make; [ $? -eq 0 ] && [ -f "$a" ] && [ "$a" = "$b" ]
    export CC=clang PATH="$HOME/bin:$PATH"; set -euo pipefail; make -j"$(nproc)" 2>&1 | tail
    find . -name '*.o' -delete
    find . -name '*.c' | xargs clang-format -i
  )rows",
               [](const std::string& line) { CHECK(denied("deploy *", line) == Match::no); });
}

TEST_CASE("words are unquoted and expanded as bash does") {
  CHECK(words_of(R"(a b\ c "d\e\$" 'f\' '' $'\t\'')") == "[a][b c][d\\e$][f\\][][\t']!");
  CHECK(words_of("a b{c,d}{1,2} {} '{a,b}' HEAD@{1}") == "[a][bc1][bc2][bd1][bd2][{}][{a,b}][HEAD@{1}]!");
  CHECK(words_of(R"(a ~/b "$HOME/c" ~root d=~/e HEAD~1)") == "[a][~/b][~/c]<~root><d=~/e>[HEAD~1]!");
  CHECK(words_of(R"(a $b *.c \* {1..3})") == "[a]<$b><*.c>[*]<{1..3}>!");
  CHECK(words_of("timeout 5 make") == "[timeout][5][make];[make]!");
}

TEST_CASE("a variable is expanded only where nothing can have changed it") {
  CHECK(words_of("a=b; c='d/e' && make $a \"${c}.o\"") == "[make][b][d/e.o]!");
  CHECK(denied("deploy *", "tool=deploy; $tool x") == Match::yes);
  for_each_row(R"rows(
    a=b; a=c; make $a
    a=b; while :; do make $a; read a; done
    a=b; eval 'a''=c'; make $a
    a=1; ((a++)); make $a
    a=b; IFS=b; make $a
    a=b; source c; make $a
    a=b; bash -c 'make $a'
    a='b c'; make $a
    a+=b; make $a
    _=a; : b; make $_
    a=b | :; make $a
    a=b && : & make $a
    (a=b); make $a
    false && a=b; make $a
    a=b; make $a{c,d}
  )rows",
               [](const std::string& line) { CHECK(denied("make z *", line) == Match::maybe); });
}

TEST_CASE("a line of plain words needs no parser, and is read as the parser would read it") {
  const auto no_parser = [](std::string_view) -> Result<std::string> { return failure(ErrorCode::internal, "called"); };
  CHECK(analyse("git  log -n 3 --format=%h", no_parser).invocations.at(0).harmless);

  for_each_row(R"rows(
    git log --format=%h a@b:c,d+e
    A=1 make
    export A=1 b
    declare -i a
    time make
    timeout 5 make
    coproc make
    function a
    if
    . a
    -- a
  )rows",
               [](const std::string& line) { CHECK(words_of(line) == words_of(line + "\t")); });
}

TEST_CASE("an allow covers its own command and nothing else") {
  for_each_row(R"rows(
    npm test
    npm  'test' -- --watch
    npm test $a "$(pwd)"
    CI=1 timeout 60 npm test 2>&1 | tail -n 5
    cd web && npm test
  )rows",
               [](const std::string& line) { CHECK(allowed("npm test *", line)); });

  for_each_row(R"rows(
    npm testing
    npm $a
    npm test; make
    npm test $(make)
    'npm test' a
    npm 'test a'
    ./npm test
    sudo npm test
    PATH=. npm test
    npm_config_script_shell=a npm test
    env LD_PRELOAD=a npm test
    LD_PRELOAD=a bash -c 'npm test'
    PATH=.; npm test
    export NODE_OPTIONS=a; npm test
    for PATH in .; do npm test; done
    : ${NODE_OPTIONS:=a}; npm test
    while :; do npm test; read PATH; done
    npm() { :; }; npm test
  )rows",
               [](const std::string& line) { CHECK_FALSE(allowed("npm test *", line)); });

  CHECK(allowed("*", "PATH=. $a"));
  CHECK(allowed("git commit -m 'a b'", "git commit -m a\\ b"));
  CHECK(allowed("scripts/*", "scripts/test a"));
  CHECK_FALSE(allowed("scripts/*", "scripts/../other"));
  CHECK_FALSE(allowed("make", "make $a"));
  CHECK_FALSE(allowed("make * check", "make $a check"));
}

TEST_CASE("a deny sees past options, their order and the program's folder") {
  CHECK(denied("git push *", "git -C x -c a=b --no-pager push origin") == Match::yes);
  CHECK(denied("git push *", "git $a") == Match::maybe);
  CHECK(denied("git push *", "git -C $a") == Match::maybe);
  CHECK(denied("git push *", "git commit -m push") == Match::no);
  CHECK(denied("git push *", "git -C push status") == Match::no);
  CHECK(denied("git push *", "git add $a") == Match::no);
  CHECK(denied("kubectl delete *", "kubectl -n prod delete pod") == Match::maybe);
  CHECK(denied("git push --force *", "git push origin main --force") == Match::maybe);
  CHECK(denied("git push --force *", "git push origin main") == Match::no);
  CHECK(denied("rm -rf *", "rm a -f -r") == Match::maybe);
  CHECK(denied("rm -rf *", "rm -Rf a") == Match::maybe);
  CHECK(denied("rm -rf *", "/bin/rm --recur --force a") == Match::maybe);
  CHECK(denied("git push --force *", "git push -uf origin main") == Match::maybe);
  CHECK(denied("git push *", "git --no-pager push") == Match::yes);
  CHECK(denied("git push *", "git --no-pager log --grep push") == Match::no);
  CHECK(denied("git branch -D *", "git branch --delete -f a") == Match::maybe);
  CHECK(denied("git branch -D *", "git branch -d a") == Match::no);
  CHECK(denied("git branch --delete *", "git branch -D a") == Match::maybe);
  CHECK(denied("cp -r *", "cp -a a b") == Match::maybe);
  CHECK(denied("rm -rf *", "rm -f a") == Match::no);
  CHECK(denied("./bin/deploy *", "cd bin && ./deploy") == Match::maybe);
  CHECK(denied("* --force*", "git push --force-with-lease") == Match::yes);
}

TEST_CASE("past a limit, the rest of a line is an unknown command") {
  const auto repeated = [](std::string_view piece, int count) {
    std::string line;
    while (count-- > 0) line += piece;
    return line;
  };
  for (const auto& line :
       {repeated("eval ", 20) + "ls", repeated("nice ", 20) + "ls", repeated("eval 'ls;';", 20), repeated("ls;", 1100),
        repeated("( ", 200) + "ls" + repeated(" )", 200), "echo " + repeated("a", 200'000)}) {
    CHECK(denied("deploy *", line) == Match::maybe);
  }
  CHECK(words_of("a " + repeated("{b,c}", 30)).size() < 200);
}
