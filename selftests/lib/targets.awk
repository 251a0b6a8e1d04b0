# SPDX-License-Identifier: GPL-2.0
# Lists the test sources given as "collection:test PATTERN...". The patterns are those of the
# source's "targets:" comment, or "*".

/^(#|\/?[ *]*\*|\/\/) targets: / && !(FILENAME in patterns) {
	sub(/^.* targets: /, "")
	sub(/ +\*\/$/, "")
	patterns[FILENAME] = $0
}

END {
	for (i = 1; i < ARGC; i++) {
		name = ARGV[i]
		if (name == "/dev/null")
			continue
		sub(/\.c$/, "", name)
		print collection ":" name, (ARGV[i] in patterns) ? patterns[ARGV[i]] : "*"
	}
}
