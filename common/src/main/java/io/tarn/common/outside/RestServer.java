package io.tarn.common.outside;

import io.tarn.common.warehouse.OutsideFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.catalog.SessionCatalog.SessionContext;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.types.Types;

/** A REST catalog. Commits are sent here, since Iceberg's catalog would give a new table's fields other ids. */
final class RestServer extends Metastore {
    private final AuthManager logins;
    private final RESTClient connections;
    private final RESTClient http;
    private final ResourcePaths paths;
    private final boolean multiTableCommits;

    private RestServer(RESTSessionCatalog session, Map<String, String> given, Map<String, String> own) {
        super(session.asCatalog(SessionContext.createEmpty()), session, filesWith(session.properties(), own));
        var properties = session.properties();
        // The server does not choose the kind of login: SigV4 would take keys from AWS's credential chain.
        logins = AuthManagers.loadAuthManager(session.name(), given);
        connections = connect(properties);
        http = connections.withAuthSession(logins.catalogSession(connections, properties));
        paths = ResourcePaths.forCatalogProperties(properties);
        var warehouse = properties.get(CatalogProperties.WAREHOUSE_LOCATION);
        multiTableCommits = http.get(
                        ResourcePaths.config(),
                        warehouse == null ? Map.of() : Map.of(CatalogProperties.WAREHOUSE_LOCATION, warehouse),
                        ConfigResponse.class,
                        Map.of(),
                        ErrorHandlers.defaultErrorHandler())
                .endpoints()
                .contains(Endpoint.V1_COMMIT_TRANSACTION);
    }

    /** @param own what the connection says of its files, which goes before what the server says */
    static RestServer open(String name, Map<String, String> properties, Map<String, String> own) {
        var session = new RESTSessionCatalog(RestServer::connect, (_, offered) -> filesWith(offered, own));
        session.initialize(name, properties);
        return new RestServer(session, properties, own);
    }

    @Override
    public String proposedLocation(TableIdentifier table) {
        createNamespaceOf(table);
        // A staged table is never seen, and its name must not be taken.
        var staged = TableIdentifier.of(table.namespace(), table.name() + "_" + Long.toHexString(System.nanoTime()));
        var proposed = catalog.buildTable(staged, new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
                .createTransaction()
                .table()
                .location()
                .replaceFirst("/+$", "")
                .replaceFirst("^(file:/*|/)", "file:///");
        return proposed.substring(0, proposed.lastIndexOf('/') + 1) + table.name();
    }

    @Override
    public boolean hasMultiTableCommits() {
        return multiTableCommits;
    }

    @Override
    public void create(TableIdentifier table, List<MetadataUpdate> changes) {
        createNamespaceOf(table);
        send(UpdateTableRequest.create(table, UpdateRequirements.forCreateTable(changes), changes));
    }

    @Override
    public void update(List<Update> tables) {
        var requests = tables.stream().map(RestServer::request).toList();
        if (requests.size() == 1) {
            send(requests.getFirst());
        } else {
            http.post(
                    paths.commitTransaction(),
                    new CommitTransactionRequest(requests),
                    null,
                    Map.of(),
                    ErrorHandlers.tableCommitHandler());
        }
    }

    @Override
    public void close() throws IOException {
        try (logins;
                connections) {
            super.close();
        }
    }

    private void send(UpdateTableRequest request) {
        http.post(
                paths.table(request.identifier()),
                request,
                LoadTableResponse.class,
                Map.of(),
                ErrorHandlers.tableCommitHandler());
    }

    /** Iceberg asks nothing of the current snapshot if the changes do not move it. */
    private static UpdateTableRequest request(Update update) {
        var base = update.table().metadata();
        var current = base.currentSnapshot();
        var requirements = new ArrayList<>(UpdateRequirements.forUpdateTable(base, update.changes()));
        requirements.add(new UpdateRequirement.AssertRefSnapshotID(
                SnapshotRef.MAIN_BRANCH, current == null ? null : current.snapshotId()));
        return UpdateTableRequest.create(update.table().name(), requirements, update.changes());
    }

    private static RESTClient connect(Map<String, String> properties) {
        return HTTPClient.builder(properties)
                .uri(properties.get(CatalogProperties.URI))
                .withHeaders(RESTUtil.configHeaders(properties))
                .build();
    }

    private static OutsideFiles filesWith(Map<String, String> offered, Map<String, String> own) {
        var properties = new HashMap<>(offered);
        properties.remove(OutsideFiles.LOCAL_ROOT);
        if (own.containsKey(S3FileIOProperties.ACCESS_KEY_ID)) {
            properties.remove(S3FileIOProperties.SESSION_TOKEN);
        }
        properties.putAll(own);
        return OutsideFiles.with(properties);
    }
}
