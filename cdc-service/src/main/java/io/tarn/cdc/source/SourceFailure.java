package io.tarn.cdc.source;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.mysqlclient.MySQLException;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Turns what MySQL's clients throw into errors that name a remedy. */
public final class SourceFailure {
    // The Vert.x client has no accessor for the server's own text.
    private static final Pattern CLIENT_WRAPPING =
            Pattern.compile("^\\{errorMessage=(.*), errorCode=\\d+, sqlState=\\w*}$", Pattern.DOTALL);
    private static final int LOGIN_REFUSED = 1045;
    private static final int BINLOG_UNREADABLE = 1236;
    private static final Set<Integer> OTHER_LOGIN_REFUSALS = Set.of(1130, 1698, 1862, 3118, 3159);
    private static final Set<Integer> GRANT_MISSING = Set.of(1044, 1142, 1143, 1227);

    private SourceFailure() {}

    /** MySQL's error number, or 0 if the failure is not the server's answer. */
    public static int errorNumber(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ServerException refusal) {
                return refusal.getErrorCode();
            }
            if (cause instanceof MySQLException refusal) {
                return refusal.getErrorCode();
            }
        }
        return 0;
    }

    static TarnException explain(ConnectionSpec.Mysql spec, Exception failure) {
        if (failure instanceof TarnException explained) {
            return explained;
        }
        var server = "MySQL at %s:%d".formatted(spec.host(), spec.port());
        var said = CLIENT_WRAPPING
                .matcher(requireNonNullElse(failure.getMessage(), failure.toString()))
                .replaceFirst("$1");
        int number = errorNumber(failure);
        if (number == LOGIN_REFUSED || OTHER_LOGIN_REFUSALS.contains(number)) {
            return new TarnException(
                    ErrorCode.SOURCE_ACCESS_DENIED,
                    "%s refused user '%s': %s. Check the user, the password and 'tls'."
                            .formatted(server, spec.user(), said),
                    failure);
        }
        if (GRANT_MISSING.contains(number)) {
            return new TarnException(
                    ErrorCode.SOURCE_ACCESS_DENIED,
                    "%s said: %s. Grant user '%s' SELECT, REPLICATION SLAVE and REPLICATION CLIENT."
                            .formatted(server, said, spec.user()),
                    failure);
        }
        // The same number also tells a reader that another has taken its server id, which a new connection mends.
        if (number == BINLOG_UNREADABLE && !said.contains("same server")) {
            return new TarnException(
                    ErrorCode.BINLOG_PURGED,
                    "%s cannot send its binlog from the job's position: %s".formatted(server, said),
                    failure);
        }
        if (number != 0) {
            return new TarnException(ErrorCode.SOURCE_ERROR, "%s said: %s".formatted(server, said), failure);
        }
        var remedy = failure instanceof SSLException || failure.getCause() instanceof SSLException
                ? "Check 'tls', 'tls_ca' and the server's certificate."
                : "Check the host and port, and that the server is running.";
        return new TarnException(
                ErrorCode.SOURCE_UNREACHABLE, "cannot reach %s: %s. %s".formatted(server, said, remedy), failure);
    }
}
