#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A capture from another machine, since shut down, gives the very reports that it gave there.
# $KPROFX_ARTIFACTS/portable holds NAME.data and its reports, NAME.VIEW.FORMAT.
# targets: *-6.1 arm64-6.12
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/ktap.sh"

PORTABLE=${KPROFX_ARTIFACTS:-}/portable

# same_report NAME.VIEW.FORMAT: in another time zone and locale, and with no other file at hand.
same_report() {
	local name view format

	IFS=. read -r name view format <<<"$1"
	cp "$PORTABLE/$name.data" .
	TZ=JST-9 LC_ALL=C kprofx-report -i "$name.data" "--$view" "--format=$format" >"$1"
	diff "$PORTABLE/$1" "$1" | head -n 20
}

[[ -d $PORTABLE ]] || ktap_skip_all "no guest has left captures in \$KPROFX_ARTIFACTS"
reports=(raid6.{functions,modules,header,samples}.{text,json,csv}
	main.{functions,header,samples}.json)
ktap_plan ${#reports[@]}
for report in "${reports[@]}"; do
	ktap_check "$report is the same here" same_report "$report"
done
ktap_done
