# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for ringside. Verbs and options come from its own help.

# Not compgen -W, which expands its words: other users choose some of these.
_ringside_offer() {
	local prefix=${1-} word

	while IFS= read -r word; do
		[[ $prefix$word != "$cur"* ]] || COMPREPLY+=("$prefix$word")
	done
}

_ringside_verbs() {
	"$program" help | sed -n 's/^  \([a-z]*\) .*/\1/p'
}

_ringside_options() {
	"$program" help "$verb" 2>/dev/null | grep -E '^(usage:| +-)' |
		sed -E 's/([^ ])  .*/\1/' | grep -oE -- '--[a-z][a-z-]*'
	echo --help
}

_ringside_events() {
	"$program" list 2>/dev/null | sed -nE 's|^  ([@[:alnum:]_/.-]+)( .*)?$|\1|p'
}

_ringside_recordings() {
	"$program" status --json 2>/dev/null | grep -oE '"name": ?"[[:alnum:]_.-]+"' |
		cut -d '"' -f 4
}

# Fails if the word before takes no value.
_ringside_value() {
	case $prev in
	-o | --output | --options-file | --socket | --consumer-socket) _filedir ;;
	-e | --events | --exclude)
		[[ $verb != record ]] ||
			_ringside_offer "${cur%"${cur##*,}"}" < <(_ringside_events)
		;;
	-p | --pid) _pids ;;
	--heap) _ringside_offer < <(printf '%s\n' kernel user) ;;
	--syscalls)
		[[ $verb == record ]] || return
		_ringside_offer "${cur%"${cur##*,}"}" < <(printf '%s\n' %{file,desc,network,process,memory,signal,ipc} all)
		;;
	--trigger)
		compopt -o nospace 2>/dev/null
		_ringside_offer < <(printf '%s\n' crash exit oom {fsync,slice,wait,runnable,blocked,mark,event,user}:)
		;;
	-*) "$program" help "$verb" 2>/dev/null | grep -qE -- "[[ ]$prev(, --[a-z-]+)? [A-Z]" && return ;&
	*) return 1 ;;
	esac
	return 0
}

_ringside() {
	# shellcheck disable=SC2034
	local cur prev words cword split program=$1 verb i

	_init_completion -s || return
	verb=${words[1]}

	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ $verb == record && ${COMP_WORDS[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	if ((cword == 1)) || [[ $verb == help ]]; then
		_ringside_offer < <(_ringside_verbs)
	elif _ringside_value || $split; then
		:
	elif [[ $cur == -* || $verb == @(record|top|producer|status|doctor) ]]; then
		_ringside_offer < <(_ringside_options)
	elif [[ $verb == @(report|diff|query|view|dump|tracks|rows|cut) ]]; then
		_filedir
	elif [[ $verb == @(stop|snapshot|reload) ]]; then
		_ringside_offer < <(_ringside_recordings)
	elif [[ $verb == list ]]; then
		_ringside_offer < <(_ringside_events)
	fi
}

complete -F _ringside ringside
