packages:
  - packages/*
  - apps/*

allowBuilds:
  better-sqlite3: true
  esbuild: true

# OpenRouter's provider names the `ai` package as a peer, but never imports it. The CLI bundles the provider for that reason.
overrides:
  "@openrouter/ai-sdk-provider>ai": "-"

# One version of each shared dependency. The MCP SDK is pinned exactly: our answers are tested against its server's.
catalog:
  "@ai-sdk/anthropic": ^3.0.146
  "@ai-sdk/azure": ^3.0.128
  "@ai-sdk/google": ^3.0.152
  "@ai-sdk/openai": ^3.0.141
  "@ai-sdk/openai-compatible": ^2.0.92
  "@ai-sdk/provider": ^3.0.19
  "@discordjs/rest": ^2.6.3
  "@hono/node-server": ~2.1.13
  "@jitl/quickjs-wasmfile-release-sync": ^0.32.0
  "@marcbachmann/cel-js": ^8.0.0
  "@modelcontextprotocol/client": 2.6.0
  "@modelcontextprotocol/sdk": 1.32.3
  "@modelcontextprotocol/server": 2.6.0
  "@modelcontextprotocol/server-everything": 2026.8.31
  "@modelcontextprotocol/server-filesystem": 2026.8.31
  "@node-oauth/oauth2-server": ^5.3.1
  "@openrouter/ai-sdk-provider": ^2.10.0
  "@opentelemetry/api": ^1.9.0
  "@opentelemetry/core": ^2.12.2
  "@opentelemetry/exporter-trace-otlp-http": ^0.223.3
  "@opentelemetry/resources": ^2.12.2
  "@opentelemetry/sdk-trace-base": ^2.12.2
  "@peculiar/asn1-schema": ^3.3.0
  "@peculiar/asn1-x509": ^3.3.0
  "@radix-ui/react-tabs": ^1.2.8
  "@slack/web-api": ^8.8.0
  "@tanstack/react-query": ^5.109.0
  "@types/json-schema": ^7.0.15
  "@types/pg": ^8.23.1
  "@types/react": ^19.3.4
  "@types/react-dom": ^19.2.0
  "@types/aws4": ^1.11.6
  "@types/ws": ^8.18.1
  acorn: ^8.19.2
  ajv: ^8.21.0
  aws4: ^1.13.2
  axe-core: ^4.14.1
  better-sqlite3: ^12.11.1
  commander: ^14.0.3
  croner: ^11.2.1
  csv-parse: ^6.1.0
  csv-stringify: ^6.6.0
  diff: ^10.0.1
  downshift: ^9.5.0
  eventsource-parser: ^3.1.2
  fastest-levenshtein: ^1.0.16
  gpt-tokenizer: ^4.1.2
  grammy: ^1.46.0
  hono: ^4.13.28
  jose: ^6.3.1
  js-yaml: ^5.6.2
  jsonc-parser: ^3.3.1
  jstat: ^1.9.6
  kysely: ^0.28.21
  lucide-react: ^1.98.0
  node-diff3: ^4.0.0
  oauth4webapi: ^3.8.9
  oidc-provider: ^8.8.1
  pg: ^8.23.1
  pino: ^10.4.0
  playwright-core: ^1.64.1
  quickjs-emscripten-core: ^0.32.0
  re2js: ^2.12.0
  react-markdown: ^10.1.1
  react: ^19.3.1
  react-dom: ^19.3.1
  remark-gfm: ^4.0.1
  shell-quote: ^1.8.3
  smol-toml: ^1.9.1
  standardwebhooks: ^1.4.2
  stemmer: ^2.0.1
  sucrase: ^3.35.1
  tough-cookie: ^6.0.0
  undici: ^7.30.5
  vite: ^8.4.6
  wouter: ^3.13.0
  ws: ^8.23.4
  yaml: ^2.9.1
  zod: ^4.6.7
