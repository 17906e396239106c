# From the root of a checkout:
#   docker build --file deploy/Dockerfile --tag postern .
#   docker run --detach --init --name postern --stop-timeout 30 \
#     --publish 127.0.0.1:8080:8080 --volume postern:/var/lib/postern postern
#   docker exec postern postern status
# A stdio server runs in this container, so add what yours need. Docker refuses namespaces, so the sandbox is Landlock's,
# made with the image's Perl. For sandbox = "strict", or a kernel with no Landlock, add to `docker run`:
#   --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined

# The full image has a compiler, in case SQLite's addon can't be fetched.
FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm run build \
  && cd apps/cli \
  && npx --yes "$(node -p 'require("/source/package.json").packageManager')" pack --out /tmp/postern.tgz \
  && npm install --global --prefix /opt/postern /tmp/postern.tgz

FROM node:24-bookworm-slim AS gateway
COPY --from=build /opt/postern /opt/postern
ENV PATH=/opt/postern/bin:$PATH POSTERN_HOME=/var/lib/postern
RUN install --directory --owner node --group node --mode 700 /var/lib/postern
USER node
WORKDIR /home/node
VOLUME /var/lib/postern
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/api/v1/health/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["postern"]
CMD ["serve", "--listen", "0.0.0.0:8080"]

# For compose.yaml. A volume mounted where the image has no folder would belong to root.
FROM gateway AS replica
RUN cd /var/lib/postern && mkdir --mode 700 skills agents functions

# The default has an empty home, which `postern restore` needs.
FROM gateway
