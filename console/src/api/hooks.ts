import { QueryCache, QueryClient, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { call, Problem, page } from "./client";
import type { Connection, Me } from "./types";

const LIVE_MILLIS = 2000;

export const queries: QueryClient = new QueryClient({
  // Tarn may be in reach while the browser counts as offline.
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError: (failure, query) => {
      if (failure instanceof Problem && failure.status === 401 && query.queryKey[0] !== "/me") {
        queries.resetQueries({ queryKey: ["/me"] });
      }
    },
  }),
});

/** Asks nothing while the URL is undefined. */
export function useGet<T>(url: string | undefined, { live = false } = {}) {
  return useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => call<T>("GET", url ?? "", undefined, signal),
    enabled: url !== undefined,
    refetchInterval: live && LIVE_MILLIS,
  });
}

/** The entries of the pages that have been asked for so far. */
export function useList<T>(url: string, { live = false } = {}) {
  return useInfiniteQuery({
    queryKey: ["list", url],
    queryFn: ({ pageParam, signal }) => page<T>(pageParam, signal),
    initialPageParam: url,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval: live && LIVE_MILLIS,
  });
}

export function useIsAdmin(): boolean {
  return useQuery<Me>({ queryKey: ["/me"], enabled: false }).data?.role === "admin";
}

/** The connections of these types. */
export function useConnections(...types: string[]) {
  const all = (useGet<Connection[]>("/connections").data ?? [])
    .map(({ name, definition }) => ({ name, type: definition.type }))
    .filter(({ type }) => types.includes(type));
  return {
    names: all.map(({ name }) => name),
    typeOf: (name: unknown) => all.find((each) => each.name === name)?.type,
  };
}
