# The programs behind the tests' git server. A pod runs the text of git_server.py in it.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE}
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends git openssh-server openssl \
 && rm -rf /var/lib/apt/lists/* /etc/ssh/ssh_host_* \
 && useradd --uid 1000 --user-group --home-dir /tmp --no-create-home --password '*' git
USER 1000:1000
