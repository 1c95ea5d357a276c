package io.tarn.gateway.access;

import java.util.Locale;

/** Who sent a request. */
public record Caller(Kind kind, String name, Role role) {
    /** Whoever holds {@code TARN_TOKEN}, or opened a login link that names no user. */
    public static final Caller OWNER = new Caller(Kind.OWNER, "owner", Role.ADMIN);

    public enum Kind {
        OWNER,
        USER,
        TOKEN
    }

    /** As the audit names it. */
    public String label() {
        return kind == Kind.OWNER ? name : kind.name().toLowerCase(Locale.ROOT) + "/" + name;
    }
}
