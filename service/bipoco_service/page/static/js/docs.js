// "Try it out" must go to where this page came from, which may be under a proxy's path prefix.
// Without `validatorUrl: null`, Swagger UI sends the spec's address to its makers' validator.
fetch("openapi.json")
  .then((response) => response.json())
  .then((spec) => {
    const servers = [{ url: new URL(".", location.href).href.slice(0, -1) }];
    SwaggerUIBundle({ spec: { ...spec, servers }, dom_id: "#api", deepLinking: true, validatorUrl: null });
  });
