package io.tarn.gateway;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.Interval;
import io.tarn.common.definition.Secret;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.KeyRotation;
import io.tarn.gateway.access.Audit;
import io.tarn.gateway.access.Role;
import io.tarn.gateway.access.Tokens;
import io.tarn.gateway.access.Users;
import io.vertx.core.http.HttpMethod;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What admins do about users, tokens, the audit and the key that encrypts secrets. */
final class AccessRoutes {
    private static final int MOST_ENTRIES = 1_000;

    private final Users users;
    private final Tokens tokens;
    private final Audit audit;
    private final ServiceContext services;

    record UserEdit(@Nullable Role role, @Nullable Secret password) {}

    record NewToken(String name, Role role, @Nullable Interval expiresIn) {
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
        show(api, "/users", _ -> users.list());
        show(api, "/users/:name", call -> users.get(call.name()));
        api.put("/users/:name", call -> {
            var edit = call.body(UserEdit.class);
            return users.put(call.name(), edit.role(), edit.password());
        });
        api.delete("/users/:name", call -> {
            users.delete(call.name());
            return Nothing.NOTHING;
        });
        show(api, "/tokens", _ -> tokens.list());
        api.post("/tokens", call -> {
            var wanted = call.body(NewToken.class);
            return tokens.create(wanted.name(), wanted.role(), wanted.expiresIn(), call.caller());
        });
        api.delete("/tokens/:name", call -> {
            tokens.revoke(call.name());
            return Nothing.NOTHING;
        });
        show(api, "/audit", call -> audit.before(call.number("before", Long.MAX_VALUE), call.limit(MOST_ENTRIES)));
        api.post("/secret-key/rotate", _ -> rotateKey());
    }

    private Rotation rotateKey() {
        // Fails if a key is missing already, rather than report a rotation that left secrets out.
        services.definitions().list(Definitions.CONNECTIONS);
        return new Rotation(
                KeyRotation.run(services.database(), services.settings().home()));
    }

    private static void show(Api api, String path, Function<ApiCall, Object> handler) {
        api.route(HttpMethod.GET, path, Api.Access.ADMIN_READ, handler);
    }
}
