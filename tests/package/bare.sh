#!/usr/bin/env bash
# Tries Meniscus as a stranger would, in a minimal Debian root. It needs root, debootstrap and the network, and takes
# minutes, so it is not part of CI.
#
#   bare.sh package FOLDER DEB         installs the package, and runs installed.sh as an ordinary user
#   bare.sh source FOLDER [TEST-NAME]  clones this repository, runs the README's two commands, and makes the package
#
# FOLDER keeps the untouched root for next time, and the used one after a failure. SUITE chooses Debian's release; by
# default, this machine's.
set -euo pipefail

[[ $# -ge 2 && $1 =~ ^(package|source)$ ]] || { sed -n '2,/^set/s/^# \?//p' "$0" >&2 && exit 2; }
here=$(dirname "$(realpath "$0")")
# shellcheck source=/dev/null
suite=${SUITE:-$(. /etc/os-release && echo "$VERSION_CODENAME")}
pristine=$(realpath "$2")/$suite
root=$pristine-$1

# inside USER NETWORK COMMAND: the mounts and processes are in namespaces that end with the command.
inside() {
  local user=$1 home=/home/$1 isolation=(--mount --pid --fork --kill-child)
  [[ $user != root ]] || home=/root
  [[ $2 == online ]] || isolation+=(--net)
  # shellcheck disable=SC2016
  unshare "${isolation[@]}" sh -ec 'mount --rbind /dev "$0/dev"; mount -t proc proc "$0/proc"; exec "$@"' "$root" \
    chroot --userspec "$user:$user" "$root" \
    env -i -C "$home" HOME="$home" PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
    https_proxy="${https_proxy-}" no_proxy="${no_proxy-}" bash -euo pipefail -c "$3" </dev/null
}

[[ -d $pristine ]] || debootstrap --variant=minbase "$suite" "$pristine"
rm -rf --one-file-system "$root"
cp -a "$pristine" "$root"

# The root reaches the network as this machine does.
apt-config dump | sed -n '/^Acquire::\(https\?::Proxy\|Check-\)/Ip' >"$root/etc/apt/apt.conf.d/90outside"
cp -a /usr/local/share/ca-certificates "$root/usr/local/share/"
cp /etc/hosts "$root/etc/"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/scratch"

case $1 in
  package)
    cp "$3" "$root/tmp/meniscus.deb"
    cp "$here/installed.sh" "$root/tmp/"
    install='apt-get install -y -qq --no-install-recommends'
    inside root online "useradd --create-home user; apt-get update -qq; $install /tmp/meniscus.deb >/dev/null"
    inside user online '/tmp/installed.sh program'
    inside user offline '/tmp/installed.sh offline'
    # Only now, so that nothing above can lean on what these bring.
    inside root online "$install gcc libc6-dev pkgconf >/dev/null"
    inside user offline '/tmp/installed.sh library'
    inside root offline 'dpkg --purge meniscus; ! find /usr -iname "*meniscus*" | grep .'
    ;;
  source)
    git clone --quiet "file://$(git -C "$here" rev-parse --show-toplevel)" "$root/root/meniscus"
    inside root online "cd meniscus; ./dev run demo; ./dev test ${3:+${3@Q}}; ./dev package"
    ;;
esac
rm -rf --one-file-system "$root"
echo "passed: $1 on $suite"
