#!/usr/bin/env bash
# Usage: provide.sh TOOL
# Prints the folder that holds TOOL's programs: the machine's own if they fit, else a pinned build, installed on first use.
# The tarn script and the Java code both call this, so every version is pinned here.
set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022

cache=$(realpath -m "${TARN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tarn}")

fail() {
  echo "tarn: $*" >&2
  exit 1
}

# once FOLDER LABEL COMMAND...: fills FOLDER unless an earlier run finished doing so.
once() {
  local folder=$1 label=$2
  shift 2
  [[ -e $folder/.installed ]] && return
  mkdir -p "$(dirname "$folder")" || fail "cannot write to the cache. Set TARN_CACHE to a folder of yours."
  (
    flock 9
    [[ -e $folder/.installed ]] && exit
    echo "Installing $label into $folder (first time only)" >&2
    SECONDS=0
    rm -rf "$folder"
    "$@" 9>&-
    touch "$folder/.installed"
    echo "Installed $label in $SECONDS s" >&2
  ) 9>"$folder.lock"
}

conda_create() {
  local folder=$1 client
  shift
  client=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  [[ $client ]] || fail "installing $* needs a conda client, and there is no micromamba, mamba or conda on PATH.
Install one (see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html) and run this again."
  # One at a time: conda clients share a package cache.
  flock "$(dirname "$folder")/conda.lock" \
    "$client" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >"$folder.log" 2>&1 ||
    fail "could not install $* from conda-forge. Check the network and run this again. $client said:
$(tail -n 15 "$folder.log")"
}

# from_conda PACKAGE=VERSION...
from_conda() {
  local folder=$cache/${1/=/-}
  once "$folder" "${1/=/ }" conda_create "$folder" "$@"
  echo "$folder/bin"
}

# fitting PATTERN PROGRAM...: prints the folder of the first program whose --version matches.
fitting() {
  local pattern=$1 program
  shift
  for program; do
    if program=$(type -P "$program") && [[ $("$program" --version 2>/dev/null) =~ $pattern ]]; then
      dirname "$(realpath "$program")"
      return
    fi
  done
  return 1
}

# Like a distribution's JDK, it trusts the certificates that the machine trusts, such as a company's own.
install_jdk() {
  local trusted
  conda_create "$1" "openjdk=$2"
  for trusted in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
    [[ ! -e $trusted ]] || ln -sf "$trusted" "$1/lib/jvm/lib/security/cacerts"
  done
}

# jdk MAJOR PINNED_VERSION
jdk() {
  local javac home
  for javac in "${JAVA_HOME:-}/bin/javac" "$(type -P javac)" /usr/lib/jvm/*/bin/javac; do
    [[ -x $javac ]] || continue
    home=$(realpath "$javac")
    if grep -qs "^JAVA_VERSION=\"$1[.\"]" "${home%/bin/javac}/release"; then
      echo "${home%/javac}"
      return
    fi
  done
  home=$cache/openjdk-$2
  once "$home" "openjdk $2" install_jdk "$home" "$2"
  echo "$home/lib/jvm/bin"
}

maven() {
  local mvn jars
  if mvn=$(type -P mvn); then
    mvn=$(realpath "$mvn")
    jars=("${mvn%/bin/mvn}"/lib/maven-core-3.{8,9,x}*.jar)
    if ((${#jars[@]})); then
      echo "${mvn%/mvn}"
      return
    fi
  fi
  # Without its dependency, a second JDK.
  from_conda maven=3.9.16 --no-deps
}

# PostgreSQL refuses to run as root, so for root it must lie where the user nobody can reach it.
postgresql() {
  local own
  if own=$(fitting 'PostgreSQL\) 17\.' postgres /usr/lib/postgresql/17/bin/postgres) && reachable "$own"; then
    echo "$own"
    return
  fi
  mkdir -p "$cache"
  reachable "$cache" || cache=/var/cache/tarn
  from_conda postgresql=17.10
}

reachable() {
  ((EUID != 0)) || setpriv --reuid=65534 --regid=65534 --clear-groups test -x "$1"
}

node_js() {
  if type -P npm >/dev/null && fitting '^v(20\.(19|2[0-9])|22\.(1[2-9]|[2-9][0-9])|2[4-9])\.' node; then
    return
  fi
  from_conda nodejs=24.16.0
}

unpack_libchdb() {
  local folder=$1 package=$2 sha256=$3 bin
  bin=$(node_js)
  PATH=$bin:$PATH
  mkdir "$folder"
  cd "$folder"
  npm pack --loglevel=error --no-update-notifier --ignore-scripts "$package" >/dev/null ||
    fail "could not fetch $package with npm. Check the network and run this again."
  sha256sum --check --status <<<"$sha256  $(echo ./*.tgz)" ||
    fail "$package does not have the expected checksum, so it was not installed. Check npm's registry setting."
  tar -xzf ./*.tgz --no-same-owner --strip-components=1 package/libchdb.so
  rm ./*.tgz
}

# ClickHouse's makers publish its engine as a library in an npm package.
libchdb() {
  local version=26.7.3-stable.1 sha256=c0d32b129e988f2b9a9a31c9141aecf5e1e2453f9a079efc4d36ab8e3f92b2ad
  local folder=$cache/libchdb-$version
  [[ $(uname -m) == x86_64 ]] || fail "the embedded ClickHouse needs an x86-64 machine. Set TARN_CLICKHOUSE_URL to a server."
  once "$folder" "ClickHouse $version" unpack_libchdb "$folder" "@chdb/lib-linux-x64-gnu@$version" "$sha256"
  echo "$folder"
}

case $1 in
  cache) echo "$cache" ;;
  jdk) jdk 25 25.0.2 ;;
  jdk-17) jdk 17 17.0.18 ;;
  maven | postgresql | libchdb) "$1" ;;
  minio) from_conda minio-server=2025.01.20.14.49.07 ;;
  moto) from_conda moto=5.1.22 python=3.13 ;;
  mysql-8.0) from_conda mysql-server=8.0.33 ;;
  mysql-8.4) fitting ' Ver 8\.4\.' mysqld || from_conda mysql-server=8.4.2 ;;
  mysql-9.6) from_conda mysql-server=9.6.0 ;;
  mysql-client) from_conda mysql-client=8.4.2 ;;
  node) node_js ;;
  prometheus) from_conda prometheus=2.34.0 ;;
  pyiceberg) from_conda pyiceberg=0.11.1 python=3.13 pyarrow=24.0.0 pymysql=1.2.0 cryptography=50.0.2 requests=2.34.2 ;;
  seaweedfs) from_conda seaweedfs=4.18 ;;
  docker-compose) from_conda docker-compose=5.5.1 ;;
  caddy) from_conda caddy=2.11.2 ;;
  shellcheck) from_conda shellcheck=0.11.0 ;;
  *) fail "there is no tool named '$1'." ;;
esac
