import { ERRORS, jsonSchemaOf, type Operation, VERSION, withoutFlags } from "@postern/core";
import { placeOf } from "../rest-request.js";

const asJson = (schema: object): object => ({ "application/json": { schema } });

const ERROR = {
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message"],
      properties: {
        code: { enum: Object.keys(ERRORS) },
        message: { type: "string" },
        data: { description: "For a fault in the input, `issues` has the `path` and `message` of each field" },
      },
    },
  },
};

export function methodsOf({ http }: Operation): string[] {
  return http.also ? [http.method, http.also] : [http.method];
}

function describe(operation: Operation, method: string): object {
  const { name, description, scope, http } = operation;
  const { properties = {}, required = [], ...input } = jsonSchemaOf(operation.input, "input");
  const place = (field: string): string => placeOf({ method, path: http.path }, field);
  const inBody = (field: string): boolean => place(field) === "body";
  const fields = Object.entries(properties).map(([field, schema]): [string, unknown] => [
    field,
    typeof schema === "object" && schema.description
      ? { ...schema, description: withoutFlags(schema.description) }
      : schema,
  ]);
  const body = fields.filter(([field]) => inBody(field));
  const bodySchema = { ...input, properties: Object.fromEntries(body), required: required.filter(inBody) };
  return {
    operationId: method === http.method ? name : `${name}.${method.toLowerCase()}`,
    summary: description,
    tags: [name.split(".")[0]],
    security: [scope, operation.orScope].flatMap((enough) => (enough ? [{ key: [enough] }] : [])),
    parameters: fields
      .filter(([field]) => !inBody(field))
      .map(([field, schema]) => ({
        name: field,
        in: place(field),
        required: required.includes(field),
        schema,
      })),
    requestBody:
      body.length > 0 ? { required: bodySchema.required.length > 0, content: asJson(bodySchema) } : undefined,
    responses: {
      [http.status ?? 200]: http.download
        ? { description: "A file", content: { "*/*": { schema: { type: "string" } } } }
        : { description: "Success", content: asJson(jsonSchemaOf(operation.output, "output")) },
      default: { description: "An error", content: asJson({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

export function openApiDocument(operations: readonly Operation[], externalUrl: string | undefined): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    for (const method of methodsOf(operation)) {
      paths[operation.http.path] = {
        ...paths[operation.http.path],
        [method.toLowerCase()]: describe(operation, method),
      };
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "Postern", version: VERSION },
    servers: [{ url: externalUrl ?? "/" }],
    paths,
    components: { schemas: { Error: ERROR }, securitySchemes: { key: { type: "http", scheme: "bearer" } } },
  };
}
