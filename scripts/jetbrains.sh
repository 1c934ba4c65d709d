# shellcheck shell=bash
# Builds the JetBrains plugin with javac alone, where there is no IDE to build against.
# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

plugin=$root/clients/jetbrains
driver=$root/tests/clients/jetbrains
# What Debian has of the IntelliJ Platform. clients/jetbrains/stubs declares the rest of what we call.
platform=/usr/share/java/intellij-platform-api.jar:/usr/share/java/intellij-core.jar
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

command -v javac >/dev/null || need_packages openjdk-17-jdk-headless

# need_jars NAME GROUP:ARTIFACT:VERSION...: puts these and what they depend on in $tools/NAME, unless they are there.
need_jars() {
  local folder=$tools/$1 jar group artifact version
  shift
  [[ $(cat "$folder/.jars" 2>/dev/null) != "$*" ]] || return 0
  command -v mvn >/dev/null || need_packages maven
  rm -rf "$folder"
  {
    echo "<project><modelVersion>4.0.0</modelVersion>"
    echo "<groupId>subagentd</groupId><artifactId>jars</artifactId><version>0</version><dependencies>"
    for jar in "$@"; do
      IFS=: read -r group artifact version <<<"$jar"
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version></dependency>"
    done
    echo "</dependencies></project>"
  } >"$scratch/pom.xml"
  mvn --batch-mode --quiet --file "$scratch/pom.xml" "-DoutputDirectory=$folder" dependency:copy-dependencies >&2
  echo "$*" >"$folder/.jars"
}

need_libraries() {
  local libraries
  mapfile -t libraries < <(sed -n 's/^ *implementation("\(.*\)")$/\1/p' "$plugin/build.gradle.kts")
  need_jars jetbrains-libraries "${libraries[@]}"
}

# Look-alikes of the IDE's own two, for the tests.
need_themes() { need_jars jetbrains-themes com.formdev:flatlaf:3.7; }

# compile OUTPUT_FOLDER JAVAC_ARGUMENT...
compile() {
  javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC --release 17 -encoding UTF-8 -proc:none -g -d "$@"
}

# build_plugin OUTPUT_FOLDER [JAVAC_FLAG...]: the classes and resources. The stubs stay out.
build_plugin() {
  need_packages libintellij-platform-api-java libintellij-core-java
  need_libraries
  compile "$@" -implicit:none -cp "$tools/jetbrains-libraries/*:$platform" -sourcepath "$plugin/stubs" \
    "$plugin"/src/main/java/subagentd/*/*.java
  cp -r "$plugin/src/main/resources/." "$1"
}

# The installable plugin, unpacked, and the program that shows its panel to the tests.
build_driver() {
  need_packages unzip
  need_themes
  "$root/scripts/packagers/jetbrains" "$scratch" >/dev/null
  unzip -q "$scratch"/*.zip -d "$scratch"
  export JETBRAINS_CLASSPATH="$scratch/driver:$scratch/subagentd/lib/*:$tools/jetbrains-themes/*"
  compile "$scratch/driver" -cp "$JETBRAINS_CLASSPATH" "$driver"/driver/*.java
}

need_screen() {
  need_packages openjdk-17-jre xvfb fonts-dejavu-core fonts-wqy-microhei python3-pytest python3-jsonschema
}
