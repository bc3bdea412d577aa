#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds and installs Ringside on a clean Debian, and then has that release's DKMS
# build for stand-in kernels, whose Kbuild makes a stub in a moment.
# shellcheck disable=SC2317

cd /source || exit
# shellcheck source=selftests/install/check.sh
. selftests/install/check.sh

KERNEL=6.1.0-stub

sudo() {
	"$@"
}

# The page's first block, as far as the installation, which wants a real kernel.
the_packages_build_as_the_manual_says() {
	local commands

	commands=$(sed -n '/^## Debian packages/,/apt install/ { /apt install/q; s/^    //p; }' \
		docs/install.md)
	eval "$commands" 2>&1 | tee /build.log
}

the_compiler_has_no_warning() {
	[ "$(grep -E '^[^ ]+:[0-9]+:[0-9]+: warning: ' /build.log)" = '' ]
}

the_packages_install() {
	apt-get install ./build/deb/ringside{,-dkms}_*.deb
	says "ringside $(dpkg-query -W -f '${Version}' ringside)" ringside version
}

the_module_installs_from_source() {
	apt-get install dkms
	make install-dkms PREFIX=/usr
}

# put_kernel NAME MARK: the stub is described by the MARK of the kernel that built it.
put_kernel() {
	local headers=/lib/modules/$1/build

	mkdir -p "$headers/include"
	touch "$headers"/{.config,include/stub.h} "/lib/modules/$1"/modules.{order,builtin,builtin.modinfo}
	echo "$2" >"$headers/Module.symvers"
	cat >"$headers/stub.c" <<-END
		const char info[] __attribute__((section(".modinfo"))) =
			"description=$2\0version=1\0srcversion=$2";
	END
	cat >"$headers/Makefile" <<-'END'
		modules: ; test -e $(M)/main.c && gcc -c -o $(M)/ringside.ko stub.c
		clean: ; test -e $(M)/Kbuild
	END

	# DKMS runs no depmod for a kernel without modules of its own.
	gcc -c -o "/lib/modules/$1/own.ko" "$headers/stub.c"
	depmod "$1"
}

# As a kernel's packages run them. They must succeed, whatever becomes of the module.
hooks() {
	local folder

	for folder in preinst postinst header_postinst; do
		[ ! -d /etc/kernel/$folder.d ] || run-parts --exit-on-error --arg="$1" \
			--regex='^(dkms|ringside)$' /etc/kernel/$folder.d || return
	done
}

built_by() {
	[ "$(modinfo -k $KERNEL -F description ringside)" = "$1" ]
}

a_new_kernel_gets_the_module_with_no_complaint() {
	put_kernel $KERNEL first
	hooks $KERNEL 2>&1 | tee /hooks.log
	built_by first
	[ "$(grep -iE 'deprecat|bad exit status' /hooks.log)" = '' ]
	# Debian silences this deprecation, but DKMS's own releases do not.
	[ "$(grep '^CLEAN' /usr/src/ringside-*/dkms.conf)" = '' ]
}

the_same_kernel_is_not_built_for_twice() {
	echo '#error built again' >/lib/modules/$KERNEL/build/stub.c
	hooks $KERNEL
	built_by first
}

a_kernel_that_is_replaced_gets_a_new_module() {
	# Its image may come before its headers.
	hooks $KERNEL
	put_kernel $KERNEL second
	hooks $KERNEL
	built_by second
}

a_failed_build_fails_no_kernel_and_leaves_no_stale_module() {
	put_kernel $KERNEL third
	echo '#error a kernel has changed' >/lib/modules/$KERNEL/build/stub.c
	says "did not build for Linux $KERNEL" hooks $KERNEL
	[ -z "$(find /lib/modules/$KERNEL -name 'ringside.ko*')" ]
	fails_with 'did not build' /usr/lib/ringside/build-module

	put_kernel $KERNEL third
	hooks $KERNEL
	built_by third
}

an_old_kernel_is_passed_over() {
	put_kernel 5.9.0-stub old
	says 'needs 5.10' hooks 5.9.0-stub
	says 'needs 5.10' /usr/lib/ringside/build-module
}

# shellcheck source=/dev/null
echo "# $(. /etc/os-release && echo "$PRETTY_NAME")"
# Debian 11's libraries are too old for the command. It is here for its DKMS 2.8.
if grep -q bullseye /etc/os-release; then
	check the_module_installs_from_source
else
	check the_packages_build_as_the_manual_says
	check the_packages_install
fi

echo "# $(dkms --version)"
check a_new_kernel_gets_the_module_with_no_complaint
check the_same_kernel_is_not_built_for_twice
check a_kernel_that_is_replaced_gets_a_new_module
check a_failed_build_fails_no_kernel_and_leaves_no_stale_module
check an_old_kernel_is_passed_over
[ ! -e /build.log ] || check the_compiler_has_no_warning
