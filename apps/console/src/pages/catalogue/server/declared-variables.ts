import { useState } from "react";
import { ApiError, type Values } from "../../../api";
import type { FieldSpecs } from "../../../forms/field-specs";
import type { Schema, Texts } from "../../../forms/field-values";
import { SecretInput } from "../../../forms/inputs";

/** As an installation's error lists them. */
interface Variable {
  name: string;
  description: string;
  required: boolean;
  secret: boolean;
  default?: string;
  choices: string[];
}

interface DeclaredVariables {
  extra: Record<string, Schema>;
  fields: FieldSpecs;
  adapt(input: Values, send: (input: Values) => Promise<unknown>, texts: Texts): Promise<unknown>;
}

const PREFIX = "variable ";

/** Gives a form a field for each value that a Registry entry turns out to need. They belong to that one entry. */
export function useDeclaredVariables(entryOf: (texts: Texts) => string | undefined): DeclaredVariables {
  const [asked, setAsked] = useState<{ entry?: string; variables: Variable[] }>({ variables: [] });
  const when = (texts: Texts): boolean => entryOf(texts) === asked.entry;
  const each = <Value>(make: (variable: Variable) => Value): Record<string, Value> =>
    Object.fromEntries(asked.variables.map((variable) => [PREFIX + variable.name, make(variable)]));
  return {
    extra: each(({ choices, default: fallback }) => ({
      type: "string",
      default: fallback,
      enum: choices[0] && choices,
    })),
    fields: each(({ name, description, required, secret }) => ({
      label: name,
      help: description,
      required,
      when,
      sensitive: true,
      ...(secret && { widget: SecretInput }),
    })),
    async adapt(input, send, texts) {
      const given = Object.entries(input);
      const variables = given.flatMap(([name, value]) =>
        name.startsWith(PREFIX) ? [[name.slice(PREFIX.length), value]] : [],
      );
      const others = Object.fromEntries(given.filter(([name]) => !name.startsWith(PREFIX)));
      try {
        return await send({ ...others, variables: Object.fromEntries(variables) });
      } catch (error) {
        const wanted = error instanceof ApiError && (error.data.variables as Variable[] | undefined);
        if (!wanted) throw error;
        const known = when(texts)
          ? asked.variables.filter(({ name }) => !wanted.some((other) => other.name === name))
          : [];
        setAsked({ entry: entryOf(texts), variables: [...known, ...wanted] });
        throw new Error(
          `It needs a value for ${wanted.flatMap(({ name, required }) => (required ? name : [])).join(", ")}. Fill that in above.`,
        );
      }
    },
  };
}
