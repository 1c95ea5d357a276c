package io.tarn.cdc.job;

import io.tarn.common.cluster.Worker;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.Verification;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.StoredJob;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The jobs of this service, kept in line with their definitions in PostgreSQL. */
public final class Jobs implements Worker {
    private final ServiceContext services;
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();
    private final Map<String, Object> locks = new ConcurrentHashMap<>();

    public Jobs(ServiceContext services) {
        this.services = services;
    }

    /** Fails with {@code NOT_FOUND} for a job that has been deleted, once it has stopped. */
    public JobStatus reconcile(String name) {
        synchronized (lock(name)) {
            var stored = services.definitions().job(name).orElse(null);
            if (stored == null) {
                stop(name);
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

    @Override
    public Collection<String> names() {
        return services.definitions().jobs().stream().map(StoredJob::name).toList();
    }

    @Override
    public void start(String name) {
        if (services.definitions().job(name).isPresent()) {
            reconcile(name);
        }
    }

    @Override
    public void stop(String name) {
        synchronized (lock(name)) {
            Optional.ofNullable(jobs.remove(name)).ifPresent(Job::remove);
        }
    }

    private Object lock(String name) {
        return locks.computeIfAbsent(name, _ -> new Object());
    }

    /** A request can come before the service has got to starting the job. */
    private Job job(String name) {
        if (!jobs.containsKey(name)) {
            reconcile(name);
        }
        return Optional.ofNullable(jobs.get(name)).orElseGet(() -> job(name));
    }
}
