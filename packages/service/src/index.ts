export { repeat } from "./repeat.ts";
export { type Runtime, type Service, type Settings, serve } from "./service.ts";
