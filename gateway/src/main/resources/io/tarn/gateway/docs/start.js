SwaggerUIBundle({
  url: "/api/v1/openapi.json",
  dom_id: "#api",
  deepLinking: true,
  filter: true,
  tagsSorter: "alpha",
  validatorUrl: null,
  // The console's session then works here too.
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-Requested-With": "docs" } }),
});
