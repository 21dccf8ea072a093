export const EXAMPLES = {
  "By label": `rule: select
namespaces: ["preview-*"]
selector: app=shop
olderThan: 7d
maxDeletes: 500
`,
  "Dead pods": `rule: pods
olderThan: 1h
`,
  "Expired TTLs": `rule: expired
namespaces: ["preview-*"]
`,
  "Unused config": `rule: unused
namespaces: [shop]
selector: app=shop
`,
};
