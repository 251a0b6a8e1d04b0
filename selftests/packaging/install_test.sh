#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Installs from a fresh copy of the sources, removes that, and uses what was installed.
. "$(dirname "$0")/../lib/ktap.sh"

prefix="$SCRATCH/my prefix"
((EUID == 0)) || ktap_skip_all "needs root"

# Not the tools that the other tests use.
PATH=$prefix/bin:/usr/bin:/usr/sbin

# Optimising would triple the time.
make_install() {
	env -i PATH="$PATH" HOME="$SCRATCH" make -s -j2 -C source install CFLAGS=-O0 "$@"
}

installs() {
	mkdir source
	tar -xf "$HERE/source.tar" -C source
	make_install PREFIX="$prefix"
	equal "$prefix/bin/kprofx-rec" "$(command -v kprofx-rec)"
	cmp source/docs/install.md "$prefix/share/doc/kprofx/docs/install.md"
}

expands_tilde() {
	# shellcheck disable=SC2088 # As from a shell that leaves it alone.
	make_install PREFIX='~/my home'
	test -x "my home/bin/kprofx-report"
}

# A stand-in tells which kernel the module was built for. DESTDIR keeps it off this machine.
stages() {
	echo 'char info[] __attribute__((section(".modinfo"))) = "vermagic=6.1.0-other SMP";' |
		cc -c -xc - -o source/build/kprofx.ko
	make_install DESTDIR="$SCRATCH/stage" PREFIX=/opt/kprofx
	cmp source/build/kprofx.ko stage/lib/modules/6.1.0-other/extra/kprofx.ko
	diff -r "$prefix" stage/opt/kprofx
}

profiles() {
	kprofx-rec --sampler=perf -- "$HERE/spin"
	equal spin "$(kprofx-report --format=json | jq -rs 'max_by(.self).symbol')"
	kprofx-report --html page.html
	grep -q '<script' page.html
	grep -q '"spin"' page.html
}

# Prints the options in the help of tool $1, leaving out its examples.
options_of() {
	"$1" --help | sed '/^Examples:/,$d' | grep -Eo -- '(^| )--?[[:alpha:]][a-z-]*' | tr -d ' ' | sort -u
}

man_page_has_options() {
	local page option

	page=$(LC_ALL=C MANWIDTH=500 man --warnings -M "$prefix/share/man" "$1" 2>warnings)
	equal '' "$(<warnings)"
	(($(options_of "$1" | wc -l) > 20))
	for option in $(options_of "$1"); do
		grep -Eq -- "[ ,]$option([^a-z-]|$)" <<<"${page%EXAMPLES*}" || equal "$option" missing
	done
}

# completions LINE: what Tab offers at the end of LINE, loaded the way bash-completion loads it.
completions() {
	# shellcheck disable=SC2016 # The inner shell expands these.
	XDG_DATA_DIRS=$prefix/share bash -c '
		. /usr/share/bash-completion/bash_completion
		COMP_LINE=$1 COMP_POINT=${#1}
		read -ra COMP_WORDS < <(sed "s/[=:]/ & /g" <<<"$1")
		[[ $1 != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_completion_loader "${1%% *}"
		read -r _ _ function tool < <(complete -p "${1%% *}")
		"$function" "$tool" 2>/dev/null
		printf "%s\n" "${COMPREPLY[@]}"' - "$1" | sort -u
}

completes_options() {
	equal "$(options_of "$1")" "$(completions "$1 -")"
}

completes_values() {
	equal dwarf "$(completions 'kprofx-rec --call-graph d')"
	equal perf "$(completions 'kprofx-rec -a --sampler=p')"
	equal cpu-clock,task-clock "$(completions 'kprofx-rec -e cpu-clock,task')"
	equal '' "$(completions 'kprofx-rec --freq ')"
	equal '' "$(completions 'kprofx-rec -e cycles:')"
	equal json "$(completions 'kprofx-report --format=j')"
	equal comm,section "$(completions 'kprofx-report -s comm,se')"
	equal block "$(completions 'kprofx-report --diff old -s b')"
	equal page.html "$(completions 'kprofx-report --html pag')"
}

completes_commands() {
	equal kprofx-report "$(completions 'kprofx-rec -F 99 -g kprofx-rep')"
	equal kprofx-report "$(completions 'kprofx-rec --freq=99 -ao out -- kprofx-rep')"
	equal --sampler "$(completions 'kprofx-rec -e cycles:k --samp')"
	equal --samples "$(completions 'kprofx-rec -q kprofx-report --samp')"
}

# shellcheck disable=SC2016 # The name is meant to look like a command.
completes_names() {
	equal spin "$(completions 'kprofx-report --callers spi')"
	equal spin "$(completions 'kprofx-report --annotate spin:spi')"
	cp "$HERE/spin" './$(>ran)'
	kprofx-rec -q --sampler=perf -o other.data -- bash -c './\$* && "$0"' "$HERE/spin"
	equal spin "$(completions 'kprofx-report -i other.data --comm sp')"
	completions 'kprofx-report -i other.data --comm ' >offered
	fails grep ran offered
	fails test -e ran
}

unit_works() {
	local unit=$prefix/share/doc/kprofx/examples/kprofx.service command

	sed "s|^ExecStart=kprofx-rec|ExecStart=\"$prefix/bin/kprofx-rec\"|" "$unit" >kprofx.service
	equal '' "$(systemd-analyze verify --man=no ./kprofx.service 2>&1)"
	# Its command line, but for one command in place of all CPUs.
	read -ra command < <(sed -n 's/ --all-cpus//; s/%S/state/; s/^ExecStart=//p' "$unit")
	mkdir -p state/kprofx
	"${command[@]}" --sampler=perf -- "$HERE/spin"
	kprofx-report -i state/kprofx/kprofx.data.000001 --symbol spin
}

ktap_plan 12
ktap_check "make install works in a fresh copy" installs
ktap_check "PREFIX may start with ~" expands_tilde
ktap_check "DESTDIR gets the same files, and the module under its kernel" stages
rm -rf source
ktap_check "the tools record and report without the sources" profiles
for tool in kprofx-rec kprofx-report; do
	ktap_check "the man page has every option of $tool" man_page_has_options $tool
	ktap_check "completion has every option of $tool" completes_options $tool
done
ktap_check "completion knows the options' values" completes_values
ktap_check "completion finds where the command starts" completes_commands
ktap_check "completion offers a capture's plain names, and runs none" completes_names
ktap_check "systemd takes the example unit, and kprofx-rec its command" unit_works
ktap_done
