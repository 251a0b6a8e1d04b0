# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash completion for kprofx-rec and kprofx-report.

# _kprofx_offer WORD...: offers those that complete $cur. Unlike compgen -W, it expands nothing.
_kprofx_offer() {
	local word

	for word; do
		[[ $word != "$cur"* ]] || COMPREPLY+=("$word")
	done
}

# The same for the last item of a list with commas. The words are on standard input.
_kprofx_offer_items() {
	local items before=${cur%"${cur##*,}"}

	mapfile -t items
	_kprofx_offer "${items[@]/#/"$before"}"
}

# Prints a line for each option in the help of $tool: its spellings, then its argument if any.
_kprofx_options() {
	"$tool" --help 2>/dev/null | sed -En 's/^ +(-([^ ]| [^ ])*).*/\1/p' | tr , ' '
}

_kprofx_offer_options() {
	_kprofx_offer_items < <(_kprofx_options | grep -Eo -- '--?[[:alpha:]][a-z-]*' | sort -u)
}

# _kprofx_takes_argument OPTION: whether the next word belongs to it. Of -ao, the o counts.
_kprofx_takes_argument() {
	local option=$1

	[[ $option =~ ^-[agq]+(.)$ ]] && option=-${BASH_REMATCH[1]}
	[[ $option == -* && $(_kprofx_options) =~ (^|[[:space:]])"$option"( +--[a-z-]+)?\ [A-Z] ]]
}

# _kprofx_names KEY: prints the captures' values of KEY. They come from the profiled machine, so
# only those that mean nothing to the shell are let through.
_kprofx_names() {
	local i input inputs=()

	for ((i = 1; i < cword - 1; i++)); do
		[[ ${words[i]} == @(-i|--input) ]] || continue
		input=${words[i + 1]/#\~\//$HOME/}
		# A pipe would be drained, or never end.
		[[ -f $input ]] || return
		inputs+=(-i "$input")
	done
	DEBUGINFOD_URLS='' "$tool" "${inputs[@]}" --format=json -s "$1" 2>/dev/null </dev/null |
		sed -En "s/.*\"$1\": ?\"([[:alnum:]_.+/-]+)\".*/\\1/p"
}

_kprofx_rec() {
	local cur prev words cword split i tool=${1/#\~\//$HOME/}

	_init_completion -s -n : || return
	# The command starts at the first word that is neither an option nor its argument.
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		elif [[ ${COMP_WORDS[i]} == [=:] ]] || { [[ ${COMP_WORDS[i + 1]} != = ]] &&
			_kprofx_takes_argument "${COMP_WORDS[i]}"; }; then
			i=$((i + 1))
		elif [[ ${COMP_WORDS[i]} != -* ]]; then
			_command_offset "$i"
			return
		fi
	done

	case $prev in
	-o | -[agq]o | --output) _filedir ;;
	--debug-dir) _filedir -d ;;
	-e | -[agq]e | --event)
		_kprofx_offer_items < <("$tool" --list-events 2>/dev/null | grep -o '^[^# ]\+')
		__ltrim_colon_completions "$cur"
		;;
	-p | -gp | --pid) _kprofx_offer_items < <(cd /proc && printf '%s\n' [0-9]*) ;;
	--call-graph) _kprofx_offer kernel dwarf fp none ;;
	--sampler) _kprofx_offer module perf ;;
	*)
		if [[ $split == true ]] || _kprofx_takes_argument "$prev"; then
			return
		elif [[ $cur == -* ]]; then
			_kprofx_offer_options
		else
			_command_offset "$COMP_CWORD"
		fi
		;;
	esac
}

_kprofx_report() {
	local cur prev words cword split tool=${1/#\~\//$HOME/}

	_init_completion -s -n : || return
	case $prev in
	-i | --input | --diff | --html | --svg | --pprof) _filedir ;;
	--debug-dir) _filedir -d ;;
	--format) _kprofx_offer text json csv ;;
	-s | --sort)
		if [[ " ${words[*]}" == *" --diff"* ]]; then
			_kprofx_offer object symbol line block
		else
			_kprofx_offer_items < <(printf '%s\n' object section symbol file line comm pid tid cpu)
		fi
		;;
	--object | --comm) _kprofx_offer_items < <(_kprofx_names "${prev#--}") ;;
	--symbol | --callers | --annotate | --blocks)
		# Of xfs:probe, readline replaces only what follows the colon.
		cur=${cur##*:}
		_kprofx_offer_items < <(_kprofx_names symbol)
		;;
	--under) _kprofx_offer_items < <(_kprofx_names object && _kprofx_names symbol) ;;
	*)
		if [[ $split == true ]] || _kprofx_takes_argument "$prev"; then
			return
		elif [[ $cur && $cur != -* ]]; then
			_filedir
		else
			_kprofx_offer_options
		fi
		;;
	esac
}

complete -F _kprofx_rec kprofx-rec
complete -F _kprofx_report kprofx-report
