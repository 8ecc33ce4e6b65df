# From the root of the repository: docker build --file deploy/Dockerfile --tag budan .

# The full image has the compiler that SQLite needs where it has no prebuilt binary.
FROM node:24-bookworm AS build
WORKDIR /opt/budan
COPY . .
RUN npm ci && npm prune --omit=dev && rm -r dist/test dist/examples

FROM node:24-bookworm-slim
ENV NODE_ENV=production
COPY --from=build /opt/budan/package.json /opt/budan/
COPY --from=build /opt/budan/config /opt/budan/config
COPY --from=build /opt/budan/node_modules /opt/budan/node_modules
COPY --from=build /opt/budan/dist /opt/budan/dist
RUN ln -s /opt/budan/dist/bin/budan.js /usr/local/bin/budan \
  && install -d -o node -g node /srv/budan /srv/budan/data /var/lib/budan

USER node
WORKDIR /srv/budan
# The witnesses go to /var/lib/budan, which must outlive the container.
ENV XDG_STATE_HOME=/var/lib
VOLUME /var/lib/budan /srv/budan/data
EXPOSE 8080 8081
HEALTHCHECK CMD ["node", "--eval", "fetch('http://127.0.0.1:8080/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["budan"]
CMD ["serve"]
