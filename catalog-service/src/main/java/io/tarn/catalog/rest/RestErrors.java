package io.tarn.catalog.rest;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.ext.web.RoutingContext;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Failures in the spec's shape. Clients choose their exception by its status and type. */
final class RestErrors {
    private static final Logger LOG = LoggerFactory.getLogger(RestErrors.class);
    private static final int LONGEST_MESSAGE = 2_000;

    private RestErrors() {}

    static void reply(RoutingContext http, int status) {
        var error = http.failure() == null || status != 500 ? ofRouter(http, status) : of(http.failure());
        if (!http.response().ended()) {
            error.sendTo(http.response());
        }
    }

    /** If PostgreSQL fell silent the change may have been made, and some clients take a 503 to mean that it was not. */
    static Reply ofChange(Throwable failure) {
        var problem = TarnException.from(failure);
        return problem.code() == ErrorCode.UNAVAILABLE ? outcomeUnknown(problem.detail()) : of(failure);
    }

    static Reply outcomeUnknown(String why) {
        return error(500, "CommitStateUnknownException", why);
    }

    private static Reply of(Throwable failure) {
        return switch (failure) {
            case NoSuchNamespaceException _, NoSuchTableException _, NoSuchViewException _, NotFoundException _ ->
                named(404, failure);
            case AlreadyExistsException _, CommitFailedException _, NamespaceNotEmptyException _ -> named(409, failure);
            case UnprocessableEntityException _ -> named(422, failure);
            case IllegalArgumentException _, ValidationException _, UnsupportedOperationException _ ->
                named(400, failure);
            default -> {
                var problem = TarnException.from(failure);
                if (problem.code() == ErrorCode.INTERNAL) {
                    LOG.error("A request to the catalog failed", failure);
                }
                yield error(problem.code().httpStatus(), type(problem.code()), problem.detail());
            }
        };
    }

    private static String type(ErrorCode code) {
        return switch (code) {
            case INVALID_REQUEST -> "BadRequestException";
            case UNAUTHORIZED -> "NotAuthorizedException";
            case FORBIDDEN -> "ForbiddenException";
            case COMMIT_CONFLICT -> "CommitFailedException";
            case TABLE_NOT_OWNED -> "AlreadyExistsException";
            case UNAVAILABLE -> "ServiceUnavailableException";
            default -> "InternalServerError";
        };
    }

    private static Reply ofRouter(RoutingContext http, int status) {
        return switch (status) {
            case 404, 405 ->
                error(
                        status,
                        "NotFoundException",
                        "%s %s is not an endpoint of this catalog. GET /v1/config lists them."
                                .formatted(
                                        http.request().method(), http.request().path()));
            case 413 ->
                error(
                        status,
                        "BadRequestException",
                        "the body is over %d MiB. Commit less at a time.".formatted(RestCatalog.BODY_LIMIT_MIB));
            default ->
                error(400, "BadRequestException", "the request is not well-formed HTTP. Check its URL and headers.");
        };
    }

    private static Reply named(int status, Throwable failure) {
        return error(
                status,
                failure.getClass().getSimpleName(),
                requireNonNullElse(failure.getMessage(), failure.toString()));
    }

    static Reply error(int status, String type, String message) {
        return Reply.of(
                status,
                ErrorResponse.builder()
                        .responseCode(status)
                        .withType(type)
                        .withMessage(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)))
                        .build());
    }
}
