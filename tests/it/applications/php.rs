//! The routes of Laravel and Symfony.

use expect_test::expect;

use super::check_routes;
use crate::harness::Workspace;

const CONTROLLERS: &str = r#"
        //- app/Http/Controllers/Books.php
        <?php
        namespace App\Http\Controllers;
        class Books extends \Illuminate\Routing\Controller {
            public function __construct() { $this->middleware('verified')->only(['destroy']); }
            public function index() {}
            public function show() {}
            public function update() {}
            public function destroy() {}
        }
        class Status { public function __invoke() {} }
        class Audit { public function handle($request, $next) {} }"#;

#[test]
fn laravel_joins_a_route_to_its_groups() {
    let routes = r#"
        //- routes/web.php
        <?php
        use App\Http\Controllers\{Audit, Books, Status};
        use Illuminate\Support\Facades\{Cache, Route};
        Cache::get('/no/route');
        Route::get('/', Status::class);
        Route::view('about', 'about');
        Route::match(['get', 'post'], '/search/{words?}', fn () => 1)->name('search')->middleware('throttle:60,1');
        Route::middleware(['auth', Audit::class])->prefix('admin')->group(function () {
            Route::get('/books/{book:slug}', [Books::class, 'show']);
            Route::group(['prefix' => 'old'], function () {
                Route::get('books', 'Books@index')->withoutMiddleware('auth');
            });
            Route::controller(Books::class)->group(fn () => Route::put('books', 'update'));
        });
        Route::apiResource('shelves.books', Books::class)->except('store', 'update');
        //- tests/BooksTest.php
        <?php
        class BooksTest extends Illuminate\Foundation\Testing\TestCase {
            public function testShow() { $this->getJson('admin/books/dune'); }
        }
        "#;
    check_routes(
        &format!("{CONTROLLERS}{routes}"),
        expect![[r#"
        GET / -> Status.__invoke
        GET /about -> a library
        PUT /admin/books -> Books.update [Audit.handle]
        GET /admin/books/{book} -> Books.show [Audit.handle] <- BooksTest.testShow?
        GET /admin/old/books -> Books.index [Audit.handle]
        GET /search/{words?} -> in routes/web.php
        POST /search/{words?} -> in routes/web.php
        GET /shelves/{shelf}/books -> Books.index
        DELETE /shelves/{shelf}/books/{book} -> Books.destroy
        GET /shelves/{shelf}/books/{book} -> Books.show
    "#]],
    );
}

#[test]
fn laravel_mounts_the_files_that_it_is_given_or_that_are_included() {
    let routes = r#"
        //- bootstrap/app.php
        <?php
        use Illuminate\Foundation\Application;
        return Application::configure()
            ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php')
            ->create();
        //- routes/web.php
        <?php
        Route::prefix('hooks')->group(base_path('routes/hooks.php'));
        Route::middleware('guest')->group(function () { require __DIR__.'/auth.php'; });
        //- routes/api.php
        <?php
        Route::get('books', [App\Http\Controllers\Books::class, 'index']);
        //- routes/hooks.php
        <?php
        Route::post('paid', function () {});
        //- routes/auth.php
        <?php
        Route::post('login', function () {});
        "#;
    check_routes(
        &format!("{CONTROLLERS}{routes}"),
        expect![[r#"
        GET /api/books -> Books.index
        POST /hooks/paid -> in routes/hooks.php
        POST /login -> in routes/auth.php
    "#]],
    );
}

#[test]
fn symfony_joins_the_attributes_of_a_method_to_those_of_its_class() {
    check_routes(
        r#"
        //- config/routes.yaml
        controllers:
            resource:
                path: ../src/Controller/
            prefix: /shop
        //- src/Controller/Posts.php
        <?php
        namespace App\Controller;
        use Symfony\Component\Routing\Attribute\Route;
        use Symfony\Component\Security\Http\Attribute\IsGranted;
        #[Route('/posts'), IsGranted('ROLE_USER')]
        class Posts {
            const EDIT = '/{id:post}/edit';
            #[Route('/{page<\d{1,3}>?1}', methods: ['GET'])]
            public function index() {}
            #[Route(path: self::EDIT, methods: ['GET', 'POST'])]
            public function edit() {}
        }
        #[Route(['en' => '/about', 'nl' => '/over'])]
        class About { public function __invoke() {} }
        class Admin {
            #[Route('/purge', methods: 'DELETE'), IsGranted('ROLE_ADMIN')]
            public function purge() {}
        }
        //- tests/PostsTest.php
        <?php
        class PostsTest extends Symfony\Bundle\FrameworkBundle\Test\WebTestCase {
            public function testEdit() { static::createClient()->request('POST', '/shop/posts/1/edit'); }
        }
        "#,
        expect![[r#"
            ANY /shop/about -> About.__invoke
            ANY /shop/over -> About.__invoke
            GET /shop/posts/{id}/edit -> Posts.edit
            POST /shop/posts/{id}/edit -> Posts.edit <- PostsTest.testEdit?
            GET /shop/posts/{page?} -> Posts.index
            DELETE /shop/purge -> Admin.purge
        "#]],
    );
}

#[test]
fn an_alias_of_middleware_and_an_attribute_are_guards() {
    let routes = r#"
        //- routes/web.php
        <?php
        use App\Http\Controllers\Books;
        Route::middleware('auth:web')->group(function () {
            Route::get('private', [Books::class, 'index']);
            Route::get('waived', [Books::class, 'index'])->withoutMiddleware('auth');
        });
        Route::resource('books', Books::class)->only('show', 'destroy');
        //- src/Posts.php
        <?php
        use Symfony\Component\Routing\Attribute\Route;
        use Symfony\Component\Security\Http\Attribute\IsGranted;
        #[IsGranted('ROLE_USER')]
        class Drafts { #[Route('/drafts')] public function index() {} }
        class Posts {
            #[Route('/posts')] public function index() {}
            #[Route('/purge'), IsGranted('ROLE_ADMIN')] public function purge() {}
        }
        "#;
    let workspace = Workspace::new(&format!("{CONTROLLERS}{routes}"));
    let guarded = |guard: &str| workspace.succeed(&format!("find --where 'kind:route reaches:{guard}'"));
    expect![[r#"
        1 match
        app/Http/Controllers/Books.php:5 GET /private (Books.index) reaches auth
        1 match
        app/Http/Controllers/Books.php:8 DELETE /books/{book} (Books.destroy) reaches verified
        2 matches
        src/Posts.php:5 ANY /drafts (Drafts.index) reaches Symfony.Component.Security.Http.Attribute.IsGranted
          8 ANY /purge (Posts.purge) reaches Posts.purge → Symfony.Component.Security.Http.Attribute.IsGranted
    "#]]
    .assert_eq(&["auth", "verified", "IsGranted"].map(guarded).concat());
}
