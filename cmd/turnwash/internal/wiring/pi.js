// This extension of pi sends requests for the upstreams in `routes` through turnwash.
// It wraps fetch and leaves the models' URLs alone, because pi infers a server's features from its URL.
export default function () {
	const routes = ROUTES;
	const direct = globalThis.fetch;
	globalThis.fetch = (input, init) => {
		const isRequest = input instanceof Request;
		const method = init?.method ?? (isRequest ? input.method : "GET");
		const address = isRequest ? input.url : String(input);
		const url = URL.canParse(address) ? new URL(address) : undefined;
		const route = routes.find((r) => new URL(r.upstream).origin === url?.origin);
		if (!route || method.toUpperCase() !== "POST") return direct(input, init);
		const target = route.proxy + url.pathname + url.search;
		return direct(isRequest ? new Request(target, input) : target, init);
	};
}
