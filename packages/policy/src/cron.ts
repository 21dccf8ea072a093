// cron-parser is CommonJS. In a split bundle, importing it on demand gives no named exports; importing this does.
export { CronExpressionParser } from "cron-parser";
