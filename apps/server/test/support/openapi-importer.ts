import { startToolkit } from "./toolkit.js";

export const gets = (...names) => Object.fromEntries(names.map((name) => [`/${name}`, { get: { operationId: name } }]));
export const text = (paths, more) => JSON.stringify({ openapi: "3.2.0", info: { title: "FastAPI" }, paths, ...more });

export async function importer(options?) {
  const kit = await startToolkit(options);
  const send = (file, more?) => kit.run("toolkits.import-openapi", { file, ...more });
  const update = (file, more?) => send(file, { toolkit: "fastapi", ...more });
  const isOn = async (id) => (await kit.run("tools.show", { id })).is_active;
  return { ...kit, send, update, isOn, at: { base_url: kit.api.url } };
}
