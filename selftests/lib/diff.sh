# shellcheck shell=bash disable=SC2016
# What must hold of any comparison; source it after ktap.sh.

# diff_rows BASE NEW [OPTION]...: the rows, as one JSON array.
diff_rows() {
	kprofx-report --diff "$1" -i "$2" --format=json "${@:3}" 2>/dev/null | jq -s .
}

# diff_holds CONDITION BASE NEW [OPTION]...: the jq condition is true of that array.
diff_holds() {
	[[ $(diff_rows "${@:2}" | jq "$1") == true ]] && return
	echo "not true: $1"
	kprofx-report --diff "$2" -i "$3" "${@:4}" | head -n 30
	return 1
}

# diff_flips BASE NEW [OPTION]...: exchanging the sides flips every sign and changes no verdict.
diff_flips() {
	local forth='[.symbol, .base, .new, .change, .low, .high, .significant, .status == "new"]'
	local back='[.symbol, .new, .base, 0 - .change, 0 - .high, 0 - .low, .significant,
		.status == "gone"]'

	diff_rows "$@" | jq -c "map($forth) | sort[]" >forth.rows
	diff_rows "$2" "$1" "${@:3}" | jq -c "map($back) | sort[]" >back.rows
	[[ -s forth.rows ]]
	diff forth.rows back.rows
}

# diff_is_level CAPTURE [OPTION]...: against itself, a capture shows no change.
diff_is_level() {
	diff_holds 'length > 0 and all(.change == 0 and .status == "both" and (.significant | not))' \
		"$1" "$@"
}

# diff_counts_all BASE NEW [OPTION]...: each sample of each side is in one row.
diff_counts_all() {
	local base new

	base=$(kprofx-report -i "$1" --samples --format=json 2>/dev/null | wc -l)
	new=$(kprofx-report -i "$2" --samples --format=json 2>/dev/null | wc -l)
	diff_holds "[(map(.base_samples) | add), (map(.new_samples) | add)] == [$base, $new]" "$@"
}

# diff_is_sound BASE NEW [OPTION]...: all three.
diff_is_sound() {
	diff_flips "$@"
	diff_is_level "${@:2}"
	diff_counts_all "$@"
}
