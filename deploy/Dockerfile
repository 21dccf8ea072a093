# From the repository's root: docker build -f deploy/Dockerfile -t kubesweep:0.1.0 .
FROM alpine/helm:4.2.0 AS helm

FROM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json tsconfig.json ./
COPY packages packages
COPY services services
COPY scripts scripts
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
RUN npm run build && node scripts/build-notices.js
# The workspaces and their dependencies are in the bundle, so only the root's are needed beside it. TypeScript would
# come back as an optional peer of one of those.
RUN rm -rf node_modules && npm ci --omit=dev --omit=optional --workspaces=false --ignore-scripts --no-audit --no-fund

FROM node:24-slim
WORKDIR /app
COPY --from=helm /usr/bin/helm bin/helm
# For Helm, when a public authority signed the API server's certificate. Node has its own list.
COPY --from=helm /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /src/package.json package.json
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
RUN ln -s ../dist/kubesweep.js bin/kubesweep
# Any user can write to /tmp, so the image runs under any UID.
ENV PATH=/app/bin:$PATH HOME=/tmp NODE_ENV=production
# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080
ENTRYPOINT ["kubesweep"]
CMD ["--help"]
