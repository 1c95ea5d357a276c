/** A job's `include` and `exclude`: names, or patterns with * and ?. */
export interface Lists {
  include: string[];
  exclude: string[];
}

const ALL: Lists = { include: [], exclude: [] };
const NONE: Lists = { include: [], exclude: ["*"] };

/** A definition may name a table with or without its database. */
export function namesOf(database: string, table: string): string[] {
  return [`${database}.${table}`, table];
}

/** Which of a database's tables the lists pick, and the lists that pick more or fewer. Patterns stay where they can, since they decide about later tables. */
export function picksOf({ include, exclude }: Lists, database: string, all: string[]) {
  const matching = (patterns: string[]) => {
    const any = new RegExp(`^(${patterns.map(toRegExp).join("|")})$`);
    return (table: string) => namesOf(database, table).some((name) => any.test(name));
  };
  const includedBy = (patterns: string[]) => (patterns.length ? matching(patterns) : () => true);
  const [included, excluded] = [includedBy(include), matching(exclude)];
  const picked = new Set(all.filter((table) => included(table) && !excluded(table)));
  return {
    picked,

    /** A job that began from none takes only those picked. A pattern that excludes one gives way to the others it matches. */
    with(tables: string[]): Lists {
      if (tables.length === all.length) return ALL;
      if (picked.size === 0) return { include: tables, exclude: [] };
      const wanted = new Set(tables);
      return {
        include: [...include, ...tables.filter((table) => !included(table))],
        exclude: exclude.flatMap((entry) => {
          const matches = matching([entry]);
          return tables.some(matches) ? all.filter((other) => !wanted.has(other) && matches(other)) : [entry];
        }),
      };
    },

    without(tables: string[]): Lists {
      const unwanted = new Set(tables.flatMap((table) => namesOf(database, table)));
      const others = include.filter((entry) => !unwanted.has(entry));
      if (tables.length === all.length || (include.length > 0 && others.length === 0)) return NONE;
      return {
        include: others,
        exclude: [...exclude, ...tables.filter((table) => picked.has(table)).filter(includedBy(others))],
      };
    },
  };
}

function toRegExp(glob: string): string {
  return glob
    .replace(/[^\w*?]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".");
}
