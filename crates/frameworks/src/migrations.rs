//! Where the tools that change a database's schema keep their steps.

/// Those of Django, Alembic, TypeORM, Prisma and their like; of Flyway; of Liquibase.
const FOLDERS: [&str; 4] = ["migrations", "alembic", "db/migration", "db/changelog"];

pub fn is_migration(path: &str) -> bool {
    let path = format!("/{}", path.to_ascii_lowercase());
    FOLDERS.iter().any(|folder| path.contains(&format!("/{folder}/")))
}
