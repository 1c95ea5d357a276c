import { Button } from "@mantine/core";
import { modals } from "@mantine/modals";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { call } from "../api/client";
import { queries, useIsAdmin } from "../api/hooks";

interface Props<T> {
  children: string;
  url: string;
  method?: string;
  /** What is lost or costs much. If given, the user is asked first. */
  warning?: string;
  /** The message on success, or what to do with the reply. */
  done: string | ((reply: T) => void);
  small?: boolean;
}

/** A button for an admin's call of the API. */
export function Action<T>({ children: label, url, method = "POST", warning, done, small }: Props<T>) {
  const action = useMutation({
    mutationFn: () => call<T>(method, url),
    onSuccess: (reply) => {
      if (typeof done === "string") notifications.show({ color: "green", message: done });
      else done(reply);
      queries.invalidateQueries();
    },
    onError: ({ message }) => notifications.show({ color: "red", title: `${label} failed`, message, autoClose: false }),
  });
  return useIsAdmin() ? (
    <Button
      variant="default"
      size={small ? "compact-xs" : "sm"}
      loading={action.isPending}
      onClick={() => (warning ? askFirst(label, warning, action.mutate) : action.mutate())}
    >
      {label}
    </Button>
  ) : null;
}

export function askFirst(label: string, warning: string, act: () => void) {
  modals.openConfirmModal({
    title: `${label}?`,
    children: warning,
    labels: { confirm: label, cancel: "Cancel" },
    confirmProps: { color: "red" },
    onConfirm: act,
  });
}
