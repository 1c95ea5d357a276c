import { Button, Center, Code, Group, Image, Paper, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useLocation, useNavigate } from "react-router";
import { call, Problem } from "../api/client";
import { queries, useGet } from "../api/hooks";
import type { Me } from "../api/types";
import mark from "../mark.svg";
import { Failure, Loaded, Waiting } from "../parts/Loaded";

const LINK = "/login=";

/** Shows its children once the browser is logged in, by a password or by a link's code. */
export function Session({ children }: { children: ReactNode }) {
  const me = useGet<Me>("/me");
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const {
    mutate: logIn,
    isPending,
    error,
  } = useMutation({
    mutationFn: (login: object) => call<Me>("POST", "/login", login),
    onSuccess: () => queries.resetQueries(),
  });
  const code = pathname.startsWith(LINK) ? pathname.slice(LINK.length) : undefined;
  useEffect(() => {
    if (code) {
      logIn({ code });
      navigate("/", { replace: true });
    }
  }, [code, logIn, navigate]);

  if (code) return <Waiting />;
  if (!(me.error instanceof Problem && me.error.status === 401)) return <Loaded query={me}>{() => children}</Loaded>;
  return (
    <Center mih="100vh" component="main">
      <Paper withBorder p="xl" w={400}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            logIn(Object.fromEntries(new FormData(event.currentTarget)));
          }}
        >
          <Stack>
            <Brand />
            <TextInput name="user" label="User" autoComplete="username" required autoFocus />
            <PasswordInput name="password" label="Password" autoComplete="current-password" required />
            <Failure error={error} />
            <Button type="submit" loading={isPending}>
              Log in
            </Button>
            <Text size="sm" c="dimmed">
              No user yet? <Code>tarn login</Code> on the server prints a link that lets you in.
            </Text>
          </Stack>
        </form>
      </Paper>
    </Center>
  );
}

export function Brand() {
  return (
    <Group gap="xs">
      <Image src={mark} alt="" w={30} />
      <Title order={3} component="span">
        Tarn
      </Title>
    </Group>
  );
}
