#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: fetch.sh kernel 5.10|6.1|6.1-old|6.12|6.12-old|6.12-rt|unstable|6.12-arm64|... DIR
#        fetch.sh programs ARCHITECTURE PACKAGES DIR
#        fetch.sh source|tools DIR
# Unpacks Debian's packages into DIR without installing them. A kernel leaves
# DIR/vmlinuz, DIR/headers and DIR/modules; the programs leave DIR as a root
# folder; the source leaves its test tools; the tools leave DIR/path, for PATH.
set -eu
PATH=$PATH:/usr/sbin:/sbin

depends() {
	apt-cache depends "$1" | sed -n "s/.*Depends: \($2.*\)/\1/p" | head -n 1
}

unpack() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
	for deb in ./*.deb; do
		dpkg -x "$deb" root
		rm "$deb"
	done
}

mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1
}

sources() {
	# shellcheck disable=SC2016
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
		'Origin: Debian' 'Identifier: Packages' | sort -u
}

# switch_apt ARCHITECTURE [SOURCE]: until APT_CONFIG is unset, apt has the same
# sources for that architecture, and perhaps one more.
switch_apt() {
	mkdir -p apt/lists/partial
	{ sources; echo "${2-}"; } >apt/sources.list
	cat >apt/config <<-EOF
		APT { Architecture "$1"; Architectures { "$1"; }; Sandbox::User "$(id -un)"; };
		Dir { State "$dir/apt"; State::status "/dev/null"; Cache "$dir/apt"; };
		Dir::Etc { SourceList "$dir/apt/sources.list"; SourceParts "/dev/null"; };
	EOF
	export APT_CONFIG="$dir/apt/config"
	apt-get -qq update
}

# extract SUITE PACKAGES [ARGUMENT...]: with all that they depend on. A mirror's
# copy of a suite may be out of date; its signature is still checked.
extract() {
	suite=$1 include=$2
	shift 2
	mmdebstrap --quiet --mode=chrootless --variant=extract --include="$include" \
		--aptopt='Acquire::Check-Valid-Until "false"' "$suite" root "$@"
}

# Debian 12's own series has no number in its meta package.
newest_headers() {
	depends "linux-headers-${1#6.1-}" linux-headers-
}

oldest_headers() {
	apt-cache pkgnames "linux-headers-$1." | grep -E '[0-9]-amd64$' | sort -V | head -n 1
}

own_kernel() {
	headers=$1
	if [ -z "$headers" ]; then
		echo "apt knows no headers of that kernel; try apt-get update" >&2
		exit 1
	fi

	unpack "linux-image-${headers#linux-headers-}" "$headers" \
		"$(depends "$headers" 'linux-headers-.*-common')"
	# Kbuild's tools run here, whatever the kernel is for.
	tools=$(depends "$headers" linux-kbuild-)
	[ "${headers%-amd64}" != "$headers" ] || unset APT_CONFIG
	unpack "$tools"
	rm -rf apt
}

# Another suite's kernel comes with its compiler. That and Kbuild's tools are
# pointed at their own libc, so they run from here without root or a chroot.
other_kernel() {
	extract "$1" linux-image-amd64,linux-headers-amd64 "$(mirror)"

	libraries=$dir/root/usr/lib/x86_64-linux-gnu:$dir/root/lib/x86_64-linux-gnu
	loader=$(find "$dir/root" -path '*/x86_64-linux-gnu/ld-linux-x86-64.so.2')
	find root -type f -perm -u+x \( -path '*/bin/x86_64-linux-gnu-*' -o \
		-path '*/gcc/*' -o -path '*/linux-kbuild-*' \) |
		while read -r program; do
			patchelf --print-interpreter "$program" >/dev/null 2>&1 || continue
			patchelf --force-rpath --set-rpath "$libraries" "$program"
			patchelf --set-interpreter "$loader" "$program"
		done
	mkdir -p root/usr/x86_64-linux-gnu/bin
	ln -sfr root/usr/bin/x86_64-linux-gnu-as root/usr/x86_64-linux-gnu/bin/as
	echo "override CROSS_COMPILE = $dir/root/usr/bin/x86_64-linux-gnu-" \
		>>"$(echo root/usr/src/linux-headers-*-amd64)/.kernelvariables"
}

fetch_kernel() {
	case $1 in
	5.10) other_kernel bullseye ;;
	unstable) other_kernel unstable ;;
	*-arm64*)
		switch_apt arm64
		own_kernel "$(newest_headers "$1")"
		;;
	*-old)
		switch_apt amd64 "deb [check-valid-until=no] $(mirror) bookworm-backports main"
		own_kernel "$(oldest_headers "${1%-old}")"
		;;
	*) own_kernel "$(newest_headers "$1-amd64")" ;;
	esac

	headers=$(dirname root/usr/src/*/Module.symvers)
	release=${headers#*/linux-headers-}
	[ -e root/lib ] || ln -s usr/lib root/lib

	sed -i "s|/usr/src/|$dir/root&|" "$headers/Makefile"
	ln -s "$(find root -type f -name 'vmlinuz*')" vmlinuz
	ln -s "$headers" headers
	ln -s "root/lib/modules/$release" modules
	ln -sfn "$dir/headers" modules/build
	depmod -b root "$release"
	echo "$release" >release
}

# They serve as a guest's /usr, and as the cross-compiler's.
fetch_programs() {
	sources | extract bookworm "$2" --architectures="$1" -
	mv root/usr .
	for folder in bin lib sbin; do
		cp -al root/$folder usr
		ln -s usr/$folder .
	done
	rm -r root

	find usr/lib -lname '/*' -name '*.so' | while read -r link; do
		ln -sfr "$dir$(readlink "$link")" "$link"
	done
}

fetch_source() {
	unpack linux-source-6.12
	tar -xf root/usr/src/linux-source-6.12.tar.xz --strip-components=1 \
		--wildcards '*/scripts' '*/Documentation/netlink' \
		'*/tools/testing/selftests/kselftest*' \
		'*/tools/testing/selftests/lib.mk' '*/tools/net/ynl' \
		'*/tools/memory-model'
	rm -r root
}

# wrap PROGRAM [ARGUMENT...]: it runs with the libc that came with it.
wrap() {
	program=$1 libraries=$dir/root/usr/lib/x86_64-linux-gnu
	shift
	cat >"path/$program" <<-EOF
		#!/bin/sh
		exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \\
			"$dir/root/usr/bin/$program" $* "\$@"
	EOF
	chmod +x "path/$program"
}

# Unstable's herd7, and its QEMU, whose CPUs can run in parallel.
fetch_tools() {
	extract unstable herdtools7,qemu-system-x86 "$(mirror)"
	mkdir path
	wrap herd7 -set-libdir "'$dir/root/usr/share/herdtools7/herd'"
	wrap qemu-system-x86_64 -L "'$dir/root/usr/share/qemu'" -L "'$dir/root/usr/share/seabios'"
}

for dir; do :; done
rm -rf "$dir"
mkdir -p "$dir"
cd "$dir"
dir=$PWD

case $1 in
kernel) fetch_kernel "$2" ;;
programs) fetch_programs "$2" "$3" ;;
source) fetch_source ;;
tools) fetch_tools ;;
esac
touch fetched
