# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Drives one headless Chromium through its DevTools protocol, over two pipes in the current
# directory. Whatever the browser reports unasked is appended to browser.events.

browser_start() {
	local flags=(--headless --remote-debugging-pipe --user-data-dir="$PWD/browser.profile"
		--disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --disable-extensions --disable-dev-shm-usage
		--host-resolver-rules='MAP * ~NOTFOUND')
	local target domain

	((EUID)) || flags+=(--no-sandbox)
	mkfifo browser.in browser.out
	HOME=$PWD chromium "${flags[@]}" about:blank 3<browser.in 4>browser.out &>browser.log &
	browser_pid=$!
	exec {browser_in}>browser.in {browser_out}<browser.out
	browser_events=$PWD/browser.events
	browser_session=

	target=$(browser_call Target.createTarget '{"url":"about:blank"}' | jq .result.targetId) &&
		browser_session=$(browser_call Target.attachToTarget \
			"{\"targetId\":$target,\"flatten\":true}" | jq .result.sessionId) || return
	for domain in Page Runtime Log Network; do
		browser_call "$domain.enable" >/dev/null || return
	done
	browser_size 1280 900
}

# Chromium leaves when its pipe closes.
browser_stop() {
	exec {browser_in}>&-
	wait "$browser_pid"
}

# browser_send ID METHOD PARAMETERS
browser_send() {
	printf '{"id":%s,"method":"%s","params":%s%s}\0' "$1" "$2" "$3" \
		"${browser_session:+,\"sessionId\":$browser_session}" >&"$browser_in"
}

# browser_await PREFIX: prints the next message that begins so.
browser_await() {
	local message

	while IFS= read -r -d '' -t 120 -u "$browser_out" message; do
		if [[ $message == "$1"* ]]; then
			echo "$message"
			[[ $message != "$1"'"error"'* ]]
			return
		fi
		echo "$message" >>"$browser_events"
	done
	echo "the browser did not send $1" >&2
	return 1
}

# browser_call METHOD [PARAMETERS]: prints the answer.
browser_call() {
	local id=$((SRANDOM % 1000000000))

	browser_send "$id" "$1" "${2-{\}}"
	browser_await "{\"id\":$id,"
}

# browser_size WIDTH HEIGHT
browser_size() {
	browser_call Emulation.setDeviceMetricsOverride \
		"{\"width\":$1,\"height\":$2,\"deviceScaleFactor\":1,\"mobile\":false}" >/dev/null
}

# browser_scheme light|dark
browser_scheme() {
	browser_call Emulation.setEmulatedMedia \
		"{\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":\"$1\"}]}" >/dev/null
}

browser_open() {
	: >"$browser_events"
	browser_send 0 Page.navigate "{\"url\":\"file://$PWD/$1\"}"
	browser_await '{"method":"Page.loadEventFired"' >/dev/null
}

# browser_eval EXPRESSION: prints its value, as it is if it is a string and else as JSON.
# $(SELECTOR) is the first such element, and $$(SELECTOR) an array of all.
browser_eval() {
	local text=${1//\\/\\\\}

	text=${text//\"/\\\"}
	browser_call Runtime.evaluate "{\"expression\":\"${text//[$'\n\t']/ }\",\"awaitPromise\":true,
		\"returnByValue\":true,\"includeCommandLineAPI\":true}" |
		jq -cr '.result | if .exceptionDetails then error(.result.description) else .result.value end'
}

# browser_mouse Pressed|Moved|Released ELEMENT [ACROSS]: at that share of the element's width.
browser_mouse() {
	local place

	place=$(browser_eval "{
		const element = $2;
		element.scrollIntoView({block: 'nearest'});
		const box = element.getBoundingClientRect();
		({type: 'mouse$1', button: 'left', buttons: 1, clickCount: 1,
		  x: box.left + box.width * ${3-0.5}, y: box.top + box.height / 2}) }") &&
		browser_call Input.dispatchMouseEvent "$place" >/dev/null
}

browser_click() {
	browser_mouse Pressed "$@" && browser_mouse Released "$@"
}

# browser_keys KEY...: DOM key names such as ArrowDown, or Shift+ArrowDown.
browser_keys() {
	local key extra

	for key; do
		case $key in
		Enter) extra=',"text":"\r","windowsVirtualKeyCode":13' ;;
		Tab) extra=',"windowsVirtualKeyCode":9' ;;
		Shift+*) extra=',"modifiers":8' ;;
		*) extra= ;;
		esac
		browser_call Input.dispatchKeyEvent \
			"{\"type\":\"keyDown\",\"key\":\"${key#Shift+}\"$extra}" >/dev/null || return
	done
}

# browser_type TEXT: in place of what is selected.
browser_type() {
	browser_call Input.insertText "{\"text\":\"$1\"}" >/dev/null
}

# Since the last page was opened: no error, console message or dialog, and no request but its own.
browser_was_quiet() {
	browser_eval 0 >/dev/null &&
		jq -se 'map(select((.method // "" | test("exceptionThrown|consoleAPI|entryAdded|Dialog")) or
			(.method == "Network.requestWillBeSent" and
			 .params.request.url != .params.documentURL))) |
			if . == [] then true else error(tojson) end' "$browser_events" >/dev/null
}
