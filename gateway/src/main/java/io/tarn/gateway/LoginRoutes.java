package io.tarn.gateway;

import io.tarn.common.definition.Secret;
import io.tarn.common.json.Required;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.access.Audit;
import io.tarn.gateway.access.Caller;
import io.tarn.gateway.access.Door;
import io.tarn.gateway.access.Guesses;
import io.tarn.gateway.access.Sessions;
import io.tarn.gateway.access.Users;
import io.tarn.gateway.openapi.Operation.Access;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Opens and ends the sessions of browsers. */
final class LoginRoutes {
    private final Door door;
    private final Users users;
    private final Sessions sessions;
    private final Guesses guesses;
    private final Audit audit;

    record Login(
            @Nullable String user,
            @Nullable Secret password,
            @Nullable Secret code) {}

    record NewPassword(@Required Secret current, @Required Secret password) {
        NewPassword {
            if (current == null || password == null) {
                throw TarnException.invalid("the field 'current' or 'password' is missing. Give both.");
            }
        }
    }

    record LinkRequest(@Nullable String user) {}

    /** @param path of the console, with the code in the fragment, which browsers send to no server */
    record Link(String path, String code, Instant expiresAt) {}

    LoginRoutes(ServiceContext services, Door door) {
        this.door = door;
        users = new Users(services.database());
        sessions = new Sessions(services.database());
        guesses = new Guesses(services.database(), users);
        audit = new Audit(services.database());
    }

    void register(Api api) {
        api.post("/login", "Opens a browser's session, by password or by a link's code.")
                .access(Access.OPEN)
                .takes(Login.class)
                .returns(Caller.class, this::logIn);
        api.get("/me", "Tells who is calling.").returns(Caller.class, ApiCall::caller);
        api.post("/logout", "Ends the session.").access(Access.READ).does(this::logOut);
        api.put("/me/password", "Changes the caller's password, and ends their other sessions.")
                .access(Access.READ)
                .takes(NewPassword.class)
                .returns(Caller.class, this::changePassword);
        api.post("/login-links", "Makes a link that logs a browser in once.")
                .mayTake(LinkRequest.class)
                .returns(Link.class, this::link);
    }

    private Caller logIn(ApiCall call) {
        Door.requireOwnPage(call.request());
        var login = call.body(Login.class);
        String session;
        if (login.code() != null) {
            session = sessions.redeem(login.code().clearText())
                    .orElseThrow(() -> new TarnException(
                            ErrorCode.UNAUTHORIZED,
                            "the link has been used or is too old. `tarn login` makes another."));
        } else if (login.user() != null && login.password() != null) {
            requirePassword(call, login.user(), login.password());
            session = sessions.open(login.user());
        } else {
            throw TarnException.invalid("the login is incomplete. Give 'user' and 'password', or a link's 'code'.");
        }
        return enter(call, session);
    }

    /** Ends the user's other sessions. */
    private Caller changePassword(ApiCall call) {
        var caller = call.caller();
        if (caller.kind() != Caller.Kind.USER) {
            throw TarnException.invalid("only users have passwords. Log in as one.");
        }
        var change = call.body(NewPassword.class);
        requirePassword(call, caller.name(), change.current());
        users.put(caller.name(), null, change.password());
        return enter(call, sessions.open(caller.name()));
    }

    private void requirePassword(ApiCall call, String user, Secret password) {
        // What is no name may be a password in the wrong field, so it is neither stored nor repeated.
        var name = ApiCall.isName(user) ? user : "";
        if (!guesses.isRight(name, password, door.address(call.request()))) {
            boolean known =
                    users.list().stream().anyMatch(candidate -> candidate.name().equals(name));
            record(call, known ? "user/" + name : "unknown", ErrorCode.UNAUTHORIZED.httpStatus());
            throw new TarnException(ErrorCode.UNAUTHORIZED, "the user or the password is wrong. Try again.");
        }
    }

    private Caller enter(ApiCall call, String session) {
        var caller = sessions.find(session).orElseThrow();
        record(call, caller.label(), 200);
        door.setCookie(call.request(), session);
        return caller;
    }

    private void record(ApiCall call, String actor, int status) {
        var request = call.request();
        audit.end(audit.begin(actor, door.address(request), request.method() + " " + request.path()), null, status);
    }

    private void logOut(ApiCall call) {
        Door.session(call.request()).ifPresent(sessions::close);
        door.setCookie(call.request(), "");
    }

    /** For the caller, unless it names a user. */
    private Link link(ApiCall call) {
        var caller = call.caller();
        var user = call.optionalBody(LinkRequest.class)
                .map(LinkRequest::user)
                .map(name -> users.get(ApiCall.checkedName(name)).name())
                .orElse(caller.kind() == Caller.Kind.USER ? caller.name() : null);
        if (user == null && caller.kind() != Caller.Kind.OWNER) {
            throw TarnException.invalid("a token cannot log in to the console. Name a 'user'.");
        }
        var code = sessions.newLink(user);
        return new Link("/#login=" + code, code, Instant.now().plus(Sessions.LINK_LIFE));
    }
}
