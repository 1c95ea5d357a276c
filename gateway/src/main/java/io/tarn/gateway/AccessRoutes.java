package io.tarn.gateway;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.Interval;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Required;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.KeyRotation;
import io.tarn.gateway.access.Audit;
import io.tarn.gateway.access.Role;
import io.tarn.gateway.access.Tokens;
import io.tarn.gateway.access.Users;
import io.tarn.gateway.openapi.Operation.Access;
import io.tarn.gateway.openapi.Parameter;
import org.jspecify.annotations.Nullable;

/** What admins do about users, tokens, the audit and the key that encrypts secrets. */
final class AccessRoutes {
    private static final int MOST_ENTRIES = 1_000;
    private static final Parameter BEFORE =
            Parameter.number("before", "Only the entries older than the one with this id.");

    private final Users users;
    private final Tokens tokens;
    private final Audit audit;
    private final ServiceContext services;

    record UserEdit(@Nullable Role role, @Nullable Secret password) {}

    record NewToken(
            @Required String name, Role role, @Nullable Interval expiresIn) {
        NewToken {
            ApiCall.checkedName(requireNonNullElse(name, ""));
            role = requireNonNullElse(role, Role.VIEWER);
        }
    }

    record Rotation(int secrets) {}

    AccessRoutes(ServiceContext services) {
        users = new Users(services.database());
        tokens = new Tokens(services.database());
        audit = new Audit(services.database());
        this.services = services;
    }

    void register(Api api) {
        api.get("/users", "Lists the users.").access(Access.ADMIN_READ).lists(Users.User.class, _ -> users.list());
        api.get("/users/:name", "Shows a user.")
                .access(Access.ADMIN_READ)
                .returns(Users.User.class, call -> users.get(call.name()));
        api.put("/users/:name", "Makes a user, or sets one's role or password.")
                .takes(UserEdit.class)
                .returns(Users.User.class, call -> {
                    var edit = call.body(UserEdit.class);
                    return users.put(call.name(), edit.role(), edit.password());
                });
        api.delete("/users/:name", "Removes a user.").does(call -> users.delete(call.name()));
        api.get("/tokens", "Lists the tokens.").access(Access.ADMIN_READ).lists(Tokens.Token.class, _ -> tokens.list());
        api.post("/tokens", "Makes a token, which only this reply shows.")
                .takes(NewToken.class)
                .returns(Tokens.Token.class, call -> {
                    var wanted = call.body(NewToken.class);
                    return tokens.create(wanted.name(), wanted.role(), wanted.expiresIn(), call.caller());
                });
        api.delete("/tokens/:name", "Revokes a token.").does(call -> tokens.revoke(call.name()));
        api.get("/audit", "Lists who changed what, newest first.")
                .access(Access.ADMIN_READ)
                .with(BEFORE)
                .listsFirst(
                        Audit.Entry.class,
                        MOST_ENTRIES,
                        (call, count) -> audit.before(call.number(BEFORE, Long.MAX_VALUE), count));
        api.post("/secret-key/rotate", "Encrypts all stored secrets again, with a new key.")
                .returns(Rotation.class, _ -> rotateKey());
    }

    private Rotation rotateKey() {
        // Fails if a key is missing already, rather than report a rotation that left secrets out.
        services.definitions().list(Definitions.CONNECTIONS);
        return new Rotation(
                KeyRotation.run(services.database(), services.settings().home()));
    }
}
