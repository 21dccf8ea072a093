import * as z from "zod";
import { ROUTES, type Route } from "./contract.ts";
import { API_ROOT } from "./limits.ts";

const problem = z.object({ error: z.object({ reason: z.string(), message: z.string() }) });

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function answer(description: string, schema: z.ZodType): object {
  return { description, content: { "application/json": { schema: schemaOf(schema, "output") } } };
}

function operation(operationId: string, { path, summary, query, body, answers }: Route): object {
  const { properties = {}, required = [] } = query ? schemaOf(query, "output") : {};
  const bodyContent = body && { schema: schemaOf(body, "input") };
  return {
    operationId,
    summary,
    parameters: [
      ...(path.includes(":id") ? [{ name: "id", in: "path", required: true, schema: { type: "string" } }] : []),
      ...(operationId === "submit" ? [{ name: "Idempotency-Key", in: "header", schema: { type: "string" } }] : []),
      ...Object.entries(properties).map(([name, schema]) => ({
        name,
        in: "query",
        required: required.includes(name),
        schema,
      })),
    ],
    requestBody: bodyContent && { content: { "application/json": bodyContent, "application/yaml": bodyContent } },
    responses: {
      ...Object.fromEntries(
        Object.entries(answers).map(([code, schema]) => [code, answer(code === "202" ? "Under way" : "Done", schema)]),
      ),
      default: answer("Refused or failed. The message says what to do.", problem),
    },
  };
}

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    const path = API_ROOT + route.path.replace(":id", "{id}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(name, route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "kubesweep", version: "v1" },
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    security: [{ token: [] }],
    paths,
  };
}
