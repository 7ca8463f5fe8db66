// Without `validatorUrl: null`, Swagger UI sends the spec's address to its makers' validator.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null });
