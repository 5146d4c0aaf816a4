// This module runs inside an agent, and sends its requests to models through turnwash at `proxy`.
// The agent chooses each URL and key as it always does, and its children inherit nothing.
import fs from "node:fs";
import http from "node:http";
import https from "node:https";

// The ends of the paths that may take a conversation. The proxy passes on whatever turns out to have none.
const modelCall = /(messages|completions|responses(\/\w+)?|generateContent|rawPredict|interactions|converse(-stream)?|invoke[\w-]*|count.?tokens|api\/chat)$/i;

// viaProxy returns the URL that leads to `address` through the proxy, or nothing if it is to be left alone.
function viaProxy(address, method = "GET") {
	const url = URL.canParse(address) && new URL(String(address).replace(/^ws/, "http"));
	if (!url || method.toUpperCase() !== "POST" || !/^https?:$/.test(url.protocol) || url.username) return;
	if (url.href.startsWith(proxy) || !modelCall.test(url.pathname)) return;
	if (!fs.existsSync(hookPath)) return; // this process has outlived the proxy
	return `${proxy}/${Buffer.from(url.origin).toString("hex")}${url.pathname}${url.search}`;
}

function divertFetch() {
	globalThis.fetch = new Proxy(globalThis.fetch, {
		apply(direct, self, [input, init]) {
			const isRequest = input instanceof Request;
			const target = viaProxy(isRequest ? input.url : input, init?.method ?? input?.method);
			if (!target || init?.unix || init?.tls) return direct(input, init); // the proxy cannot connect like that
			return direct(isRequest ? new Request(target, input) : target, init);
		},
	});
}

// The proxy refuses a WebSocket for the Responses API, and the agent then falls back to fetch.
function divertWebSocket() {
	globalThis.WebSocket &&= new Proxy(globalThis.WebSocket, {
		construct(direct, [address, ...rest], type) {
			const target = viaProxy(address, "POST")?.replace(/^http/, "ws");
			return Reflect.construct(direct, [target ?? address, ...rest], type);
		},
	});
}

// divertRequest is for node-fetch, which passes a URL and options, or only options with the URL's parts.
function divertRequest() {
	const plain = http.request;
	for (const [scheme, module] of Object.entries({ http, https })) {
		const direct = module.request;
		module.request = (...args) => {
			const options = args.find((arg) => typeof arg === "object") ?? {};
			const address = typeof args[0] === "string" ? args[0] : `${scheme}://${options.host}${options.path}`;
			const target = !options.cert && viaProxy(address, options.method);
			if (!target) return direct(...args);
			return plain(target, { method: "POST", headers: options.headers }, args.find((arg) => typeof arg === "function"));
		};
	}
}

// giveBack restores the variables that turnwash borrowed to load this module.
function giveBack() {
	for (const [saved, own] of Object.entries(process.env)) {
		const name = saved.match(/^TURNWASH_OWN_(.+)/)?.[1];
		if (!name) continue;
		delete process.env[saved];
		if (own) process.env[name] = own;
		else delete process.env[name];
	}
}
