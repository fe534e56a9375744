# Stand-ins for the PostgreSQL and llama.cpp images, for a node that cannot pull any.
# The build context is a conda environment, which works only at the path where it was installed.
ARG BASE

FROM ${BASE} AS environment
ARG PREFIX
COPY . ${PREFIX}
RUN folder=${PREFIX}; while [ "$folder" != / ]; do chmod a+rx "$folder"; folder=$(dirname "$folder"); done
ENV PATH=${PREFIX}/bin:/usr/sbin:/usr/bin:/bin

FROM environment AS postgres
RUN useradd --uid 999 --user-group postgres

FROM environment AS llama
ARG PREFIX
RUN mkdir /app && ln -s ${PREFIX}/bin/llama-server /app/llama-server
ENTRYPOINT ["/app/llama-server"]
