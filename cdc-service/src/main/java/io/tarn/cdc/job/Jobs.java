package io.tarn.cdc.job;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.Verification;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The jobs of this service, kept in line with their definitions in PostgreSQL. */
public final class Jobs {
    private final ServiceContext services;
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();
    private final Map<String, Object> locks = new ConcurrentHashMap<>();

    public Jobs(ServiceContext services) {
        this.services = services;
    }

    /** Fails with {@code NOT_FOUND} for a job that has been deleted, once it has stopped. */
    public JobStatus reconcile(String name) {
        synchronized (locks.computeIfAbsent(name, _ -> new Object())) {
            var stored = services.definitions().job(name).orElse(null);
            if (stored == null) {
                Optional.ofNullable(jobs.remove(name)).ifPresent(Job::remove);
                throw new TarnException(ErrorCode.NOT_FOUND, "there is no job '%s'.".formatted(name));
            }
            if (!(services.definitions().connection(stored.spec().source()).orElse(null)
                    instanceof ConnectionSpec.Mysql source)) {
                throw new TarnException(
                        ErrorCode.UNKNOWN_CONNECTION,
                        "job '%s' reads from '%s', which is not a MySQL connection. Define it."
                                .formatted(name, stored.spec().source()));
            }
            var job = jobs.get(name);
            if (job == null) {
                job = new Job(services, stored);
            }
            job.match(stored, source);
            jobs.put(name, job);
            return job.status();
        }
    }

    public JobStatus status(String name) {
        return job(name).status();
    }

    public JobStatus sync(String name) {
        return job(name).sync();
    }

    public JobStatus reload(JobEndpoints.Reload request) {
        return job(request.job()).reload(request.table());
    }

    public Verification verify(JobEndpoints.Verify request) {
        return job(request.job()).verify(request.repair());
    }

    public List<Future<Nothing>> stopAll() {
        return jobs.values().stream().map(job -> Blocking.run(job::stop)).toList();
    }

    /** A request can come before the service has got to starting the job. */
    private Job job(String name) {
        if (!jobs.containsKey(name)) {
            reconcile(name);
        }
        return Optional.ofNullable(jobs.get(name)).orElseGet(() -> job(name));
    }
}
